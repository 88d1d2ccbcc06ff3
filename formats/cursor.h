#pragma once

#include <string>
#include <string_view>

#include "topology/base/result.h"

namespace millrace {

// A place in a path or an expression that is being parsed. A mistake unwinds the parser as an
// Error, which `parseWith` catches.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  bool atEnd() const { return at_ == text_.size(); }
  // NUL at the end.
  char peek() const { return atEnd() ? '\0' : text_[at_]; }
  std::string_view rest() const { return text_.substr(at_); }
  size_t position() const { return at_; }
  void moveTo(size_t position) { at_ = position; }
  std::string_view since(size_t position) const { return text_.substr(position, at_ - position); }

  std::string_view advance(size_t count = 1);
  // Moves past `wanted` if it comes next.
  bool take(std::string_view wanted);
  void expect(std::string_view wanted);
  std::string_view takeAnyOf(std::string_view characters);
  std::string_view takeDigits() { return takeAnyOf("0123456789"); }
  void skipSpace() { takeAnyOf(" \t\r\n"); }
  // The `##name##` that comes next, or nothing.
  std::string_view takeVariable();
  // A run of ASCII letters and digits, `_`, non-ASCII characters, variables and `others`.
  std::string_view takeWord(std::string_view others = {});

  [[noreturn]] void fail(std::string_view problem) const;

  // Counts one level of nesting for as long as it lives, so that a parser's stack is bounded.
  class Level {
   public:
    static constexpr int kMost = 200;
    explicit Level(Cursor& cursor);
    Level(const Level&) = delete;
    ~Level() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

 private:
  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
};

// `the XPath "a[" is wrong: <problem>`
Error wrongText(std::string_view language, std::string_view text, std::string_view problem);

template <class Parse>
auto parseWith(std::string_view language, std::string_view text, Parse parse)
    -> Result<decltype(parse(std::declval<Cursor&>()))> {
  try {
    Cursor cursor(text);
    return parse(cursor);
  } catch (const Error& error) {
    return wrongText(language, text, error.message);
  }
}

}  // namespace millrace
