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
};

// Also finds what libxml2 would find only when it runs: unknown functions and unbound prefixes.
Result<std::vector<Token>> tokenise(std::string_view expression, const XmlOptions& options);

// The expression for libxml2. A token with variables becomes the XPath variable `v<position>`.
// With `anyDefaultNamespace`, names match by their spelling, which is slower.
std::string spell(std::span<const Token> tokens, bool anyDefaultNamespace);

// Empty if the prefix is not bound.
std::string_view boundNamespace(const XmlOptions& options, std::string_view prefix);

}  // namespace millrace::xml
