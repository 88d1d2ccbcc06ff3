#include "formats/cursor.h"

#include <fmt/core.h>

#include "topology/base/text.h"

namespace millrace {

std::string_view Cursor::advance(size_t count) {
  const std::string_view taken = text_.substr(at_, count);
  at_ += taken.size();
  return taken;
}

bool Cursor::take(std::string_view wanted) {
  if (!rest().starts_with(wanted)) return false;
  at_ += wanted.size();
  return true;
}

void Cursor::expect(std::string_view wanted) {
  if (!take(wanted)) fail(fmt::format("expected {}", wanted));
}

std::string_view Cursor::takeAnyOf(std::string_view characters) {
  return advance(rest().find_first_not_of(characters));
}

std::string_view Cursor::takeVariable() {
  if (!rest().starts_with("##")) return {};
  const size_t close = rest().find('#', 2);
  const bool closed = close != std::string_view::npos && rest().substr(close).starts_with("##");
  return closed && close > 2 ? advance(close + 2) : std::string_view();
}

std::string_view Cursor::takeWord(std::string_view others) {
  const size_t start = at_;
  while (!atEnd()) {
    const auto c = static_cast<unsigned char>(peek());
    if (c >= 0x80 || c == '_' || std::isalnum(c) || others.find(peek()) != std::string_view::npos) {
      ++at_;
    } else if (takeVariable().empty()) {
      break;
    }
  }
  return since(start);
}

void Cursor::fail(std::string_view problem) const {
  if (atEnd()) throw Error{fmt::format("at its end, {}", problem)};
  throw Error{fmt::format("at \"{}\", {}", excerpt(rest(), 16), problem)};
}

Cursor::Level::Level(Cursor& cursor) : cursor_(cursor) {
  if (++cursor.depth_ > kMost) cursor.fail(fmt::format("it nests more than {} levels", kMost));
}

Error wrongText(std::string_view language, std::string_view text, std::string_view problem) {
  return Error{
      printable(fmt::format("the {} \"{}\" is wrong: {}", language, excerpt(text, 200), problem))};
}

}  // namespace millrace
