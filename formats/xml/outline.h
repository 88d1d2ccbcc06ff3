#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xml/parser.h"

namespace millrace::xml {

// Where the nodes of an everyday document lie in its text: the fast stand-in for libxml2's tree.
// It copies nothing, so the text must outlive its use.
class Outline final : public Shared {
 public:
  enum class Kind : uint8_t { kElement, kAttribute, kDeclaration, kText, kComment };
  static constexpr uint32_t kNoScope = UINT32_MAX;
  // An element with more is left to libxml2.
  static constexpr uint32_t kMostAttributes = 64;

  // An element is followed by its attributes and namespace declarations, then its children.
  struct Node {
    // The scanner sets all of it, and zeroing it first would be a tenth of a scan.
    Node() {}  // NOLINT(modernize-use-equals-default)

    // An element's or comment's markup, or a value as it is spelled.
    uint32_t begin;
    uint32_t end;
    // The index after its last descendant.
    uint32_t next;
    // The innermost declaration in force; for a declaration, the next one outwards.
    uint32_t scope;
    uint32_t name;
    uint8_t nameSize;
    // With its colon; 0 when there is none.
    uint8_t prefixSize;
    Kind kind;
    // A value is spelled with no reference, CDATA or line end to replace.
    bool plain : 1;
    // It is spelled as markup.h would write it.
    bool regular : 1;
  };

  // Checks and outlines the text. It declines whatever is malformed, and also what is rare: a DTD,
  // an encoding but UTF-8, a non-ASCII name, an undeclared prefix. libxml2 then has the last word.
  bool scan(std::string_view text, Encoding encoding);

  const std::vector<Node>& nodes() const { return nodes_; }
  std::string_view spelling(const Node& node) const {
    return {text_ + node.begin, node.end - node.begin};
  }
  std::string_view name(const Node& node) const { return {text_ + node.name, node.nameSize}; }
  std::string_view localName(const Node& node) const {
    return {text_ + node.name + node.prefixSize,
            static_cast<size_t>(node.nameSize - node.prefixSize)};
  }
  std::string_view prefix(const Node& node) const {
    return {text_ + node.name, node.prefixSize == 0 ? 0U : node.prefixSize - 1U};
  }
  // The order that attributes are written in. Their first letters mostly settle it.
  bool namesAscend(const Node& left, const Node& right) const {
    return text_[left.name] != text_[right.name] ? text_[left.name] < text_[right.name]
                                                 : name(left) < name(right);
  }
  std::string_view declaredPrefix(const Node& declaration) const {
    return declaration.prefixSize == 0 ? "" : localName(declaration);
  }
  // Empty when the prefix is not bound in that scope.
  std::string_view namespaceOf(std::string_view prefix, uint32_t scope) const;

 private:
  class Scanner;

  const char* text_ = nullptr;
  std::vector<Node> nodes_;
};

// Reads the reference at the start of `text`, such as `&amp;` or `&#233;`, and gives its length.
// That is 0 unless it stands for a character that XML allows.
size_t readReference(std::string_view text, char32_t& character);

}  // namespace millrace::xml
