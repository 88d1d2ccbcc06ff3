#include "formats/json/comparison.h"

#include <unordered_map>

#include "topology/base/text.h"

namespace millrace::json {
namespace {

// Whole numbers stay exact, so that two 64-bit ids that round to one double still differ.
long double numberOf(const Comparable& value) {
  if (value.text.empty()) return value.counted;
  if (const auto whole = parseNumber<int64_t>(value.text)) return *whole;
  if (const auto whole = parseNumber<uint64_t>(value.text)) return *whole;
  if (const auto real = parseNumber<double>(value.text)) return *real;
  return std::strtold(std::string(value.text).c_str(), nullptr);
}

bool sameNodes(const Document& document, const Node& left, const Node& right) {
  return isEqual(document, Comparable::of(document, left), Comparable::of(document, right));
}

bool sameArrays(const Document& document, const Node& left, const Node& right) {
  if (left.memberCount != right.memberCount) return false;
  Node::Iterator other = right.members().begin();
  for (const Node& element : left.members()) {
    if (!sameNodes(document, element, *other)) return false;
    ++other;
  }
  return true;
}

bool sameObjects(const Document& document, const Node& left, const Node& right) {
  if (left.memberCount != right.memberCount) return false;
  std::unordered_map<std::string_view, std::pair<const Node*, const Node*>> byKey;
  for (const Node& member : left.members()) byKey[document.key(member)].first = &member;
  for (const Node& member : right.members()) byKey[document.key(member)].second = &member;
  for (const auto& [key, both] : byKey) {
    if (!both.first || !both.second || !sameNodes(document, *both.first, *both.second))
      return false;
  }
  return true;
}

}  // namespace

bool isEqual(const Document& document, const Comparable& left, const Comparable& right) {
  if (!left.exists || !right.exists) return left.exists == right.exists;
  if (left.type != right.type) return false;
  switch (left.type) {
    case Type::kNumber: return numberOf(left) == numberOf(right);
    case Type::kArray: return sameArrays(document, *left.node, *right.node);
    case Type::kObject: return sameObjects(document, *left.node, *right.node);
    default: return left.text == right.text;
  }
}

bool isLess(const Comparable& left, const Comparable& right) {
  if (!left.exists || !right.exists || left.type != right.type) return false;
  if (left.type == Type::kNumber) return numberOf(left) < numberOf(right);
  return left.type == Type::kString && left.text < right.text;
}

}  // namespace millrace::json
