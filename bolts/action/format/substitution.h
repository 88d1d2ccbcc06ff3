#pragma once

#include <functional>

#include "bolts/action/format/marked_text.h"

namespace millrace {

// Appends what `text` becomes to `out`, which starts empty.
using TextEdit = std::function<Result<>(const MarkedText& text, MarkedText& out)>;

// `s/regex/replacement/flags`, or a computation such as `s//+=1/e`. Empty text is no substitution.
class Substitution {
 public:
  static constexpr std::string_view kTypeName = "substitution";
  static Result<Substitution> parse(std::string_view written);

  explicit operator bool() const { return static_cast<bool>(edit_); }
  Result<> apply(const MarkedText& text, MarkedText& out) const;

 private:
  std::string written_;
  TextEdit edit_;
};

}  // namespace millrace
