#pragma once

#include "formats/json/document.h"

// RFC 9535's comparisons.
namespace millrace::json {

// A value in a filter: from the document, the query or a function.
struct Comparable {
  // False for the RFC's Nothing.
  bool exists = false;
  Type type = Type::kNull;
  // A string's value or a scalar's spelling; empty for a number that is `counted`.
  std::string_view text;
  size_t counted = 0;
  // For an array or an object.
  const Node* node = nullptr;

  static Comparable of(const Document& document, const Node& node) {
    return {true, node.type, document.text(node), 0, &node};
  }
  static Comparable count(size_t counted) { return {true, Type::kNumber, {}, counted}; }
};

bool isEqual(const Document& document, const Comparable& left, const Comparable& right);
bool isLess(const Comparable& left, const Comparable& right);

}  // namespace millrace::json
