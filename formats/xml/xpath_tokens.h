#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/template.h"
#include "formats/xml/xpath.h"

namespace millrace::xml {

struct Token {
  enum class Kind : uint8_t {
    // Name tests, `*` included. An attribute's is also a namespace node's.
    kElementName,
    kAttributeName,
    kFunction,
    kAxis,
    kOperator,
    kLiteral,
    kNumber,
    // A variable that stands by itself for a value, as in `[@id = ##id##]`.
    kValue,
    // ( ) [ ] . .. @ , ::
    kSymbol
  };

  Kind kind;
  // A literal has no quotes here, and a name no prefix.
  Template text;
  std::string prefix;

  bool is(Kind wanted, std::string_view spelled) const {
    return kind == wanted && text.source() == spelled;
  }
  bool isSymbol(std::string_view spelled) const { return is(Kind::kSymbol, spelled); }
  bool isStepSeparator() const { return is(Kind::kOperator, "/") || is(Kind::kOperator, "//"); }
};

struct TokenRange {
  size_t begin;
  size_t end;
};

// How a name with no prefix is put to libxml2, so that it matches the elements with none.
enum class NameForm : uint8_t {
  kPlain,
  // With kDefaultPrefix, which is bound to the document's one default namespace.
  kPrefixed,
  // As a test of name(), which is right for any document, but slower.
  kSpelled
};
inline constexpr char kDefaultPrefix[] = "millrace.default";

// Also finds what libxml2 would find only when it runs: unknown functions and unbound prefixes.
Result<std::vector<Token>> tokenise(std::string_view expression, const XmlOptions& options);

// The expression for libxml2. A token with variables becomes the XPath variable `v<position>`.
std::string spell(std::span<const Token> tokens, TokenRange range, NameForm form);

// Empty if the prefix is not bound.
std::string_view boundNamespace(const XmlOptions& options, std::string_view prefix);

}  // namespace millrace::xml
