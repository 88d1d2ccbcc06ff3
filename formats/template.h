#pragma once

#include <string>
#include <vector>

#include "topology/message/field.h"

namespace millrace {

// The place that a value is written to, where it must stay text.
enum class Escape : uint8_t { kNone, kXml, kJson, kUrl, kRegex };

void appendEscaped(std::string& out, std::string_view text, Escape escape);

// Text with `##name##` variables, each a header, a property or the body, and empty if unset.
// It is filled in one pass, so a value that looks like a variable stays as it is.
class Template {
 public:
  static constexpr std::string_view kTypeName = "template";
  // Any text is a template, so this never fails. It makes Template a type for config keys.
  static Result<Template> parse(std::string_view text) { return Template(text); }

  struct Variable {
    // The fixed text that comes before it.
    std::string before;
    Field field;
  };

  Template() = default;
  explicit Template(std::string_view text);

  const std::string& source() const { return source_; }
  bool isConstant() const { return variables_.empty(); }
  const std::vector<Variable>& variables() const { return variables_; }
  // The fixed text after the last variable.
  const std::string& ending() const { return ending_; }

  void append(std::string& out, const Message& message, Escape escape = Escape::kNone) const;
  std::string fill(const Message& message, Escape escape = Escape::kNone) const;

  // For a caller that finds or quotes values itself: `appendValue(field)` writes each to `out`.
  template <class AppendValue>
  void appendWith(std::string& out, AppendValue appendValue) const {
    for (const Variable& variable : variables_) {
      out += variable.before;
      appendValue(variable.field);
    }
    out += ending_;
  }

 private:
  std::vector<Variable> variables_;
  std::string ending_;
  std::string source_;
};

}  // namespace millrace
