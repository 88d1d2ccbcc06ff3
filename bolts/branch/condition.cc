#include "bolts/branch/condition.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <climits>
#include <filesystem>

namespace millrace {
namespace {

namespace fs = std::filesystem;

// Whether the text could name a file at all. A relative path starts at the first root.
bool couldBePath(std::string_view text, std::span<const std::string> roots) {
  if (text.empty() || text.size() >= PATH_MAX || (roots.empty() && text[0] != '/')) return false;
  for (const fs::path& part : fs::path(text)) {
    if (part.native().size() > NAME_MAX) return false;
  }
  return true;
}

}  // namespace

Choices<Comparison> choices(Comparison /*type*/) {
  return {{"targetExists", Comparison::kTargetExists},
          {"empty", Comparison::kEmpty},
          {"equals", Comparison::kEquals},
          {"equalsIgnoreCase", Comparison::kEqualsIgnoreCase},
          {"regex", Comparison::kRegex},
          {"exists", Comparison::kExists},
          {"isFile", Comparison::kIsFile},
          {"isDirectory", Comparison::kIsDirectory}};
}

void Condition::describe(Keys& keys) {
  keys.required("type", type, "The test to make.");
  keys.optional("not", negated,
                "Inverts the test. A missing field still fails all but targetExists.");
  keys.optional("value", value_,
                "The text or regex to compare with, or a path to test in place of the field's.");
  keys.required("event", event, "The stream that the message goes to if this is satisfied.");
  target.describe(keys);
}

void Condition::check(const Given& given) {
  place = given.place();
  target.check(given);
  if (given.has("event") && event.empty()) given.error("event", "the event needs a name");
  if (testsPath()) {
    if (!value_.empty()) path_.emplace(value_, given.place("value"));
    return;
  }
  if (type < Comparison::kEquals) return;
  const Setting* value = given.find("value");
  if (!value || (value->kind == Setting::Kind::kNull && !value->text.empty())) {
    return given.error({}, fmt::format("\"value\" is missing; {} needs one to compare with",
                                       ValueType<Comparison>::show(type)));
  }
  operand = value_;
  if (type == Comparison::kEqualsIgnoreCase) foldCase(value_, operand);
  if (type != Comparison::kRegex) return;
  if (Result<Regex> parsed = Regex::parse(value_)) {
    regex = *std::move(parsed);
  } else {
    given.error("value", parsed.error().message);
  }
}

bool Condition::isOtherwiseTrue(std::string_view field) const {
  if (type != Comparison::kEqualsIgnoreCase)
    return type == Comparison::kTargetExists || field.empty();
  static thread_local std::string folded;
  foldCase(field, folded);
  return folded == operand;
}

Result<bool> Condition::testPath(std::string_view field, const Message& message,
                                 std::span<const std::string> fileRoots) const {
  if (!path_ && !couldBePath(field, fileRoots)) return negated;
  const Result<std::string> path =
      path_ ? path_->resolve(message, fileRoots) : resolveBeneath(field, fileRoots);
  if (!path) return path.error();
  std::error_code error;
  const fs::file_status status = fs::status(*path, error);
  if (!fs::status_known(status)) {
    return Error{fmt::format("can't tell whether {} exists: {}", *path, error.message())};
  }
  return negated != (type == Comparison::kExists   ? fs::exists(status)
                     : type == Comparison::kIsFile ? fs::is_regular_file(status)
                                                   : fs::is_directory(status));
}

std::string Condition::wording() const {
  const bool usesValue = path_ || (type >= Comparison::kEquals && type <= Comparison::kRegex);
  return fmt::format("{}{}{}", negated ? "not " : "", ValueType<Comparison>::show(type),
                     usesValue ? fmt::format(" \"{}\"", value_) : "");
}

void foldCase(std::string_view text, std::string& folded) {
  folded.clear();
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    UChar32 character = 0;
    U8_NEXT(text.data(), at, text.size(), character);
    if (character < 0) {
      folded += text.substr(start, at - start);
    } else if (character < 0x80) {
      folded +=
          static_cast<char>(character >= 'A' && character <= 'Z' ? character | 0x20 : character);
    } else {
      // Up and then down, as Java's equalsIgnoreCase compares them.
      char bytes[U8_MAX_LENGTH];
      size_t size = 0;
      U8_APPEND_UNSAFE(bytes, size, u_tolower(u_toupper(character)));
      folded.append(bytes, size);
    }
  }
}

}  // namespace millrace
