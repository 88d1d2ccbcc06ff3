#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/selection.h"
#include "topology/message/message.h"

namespace millrace::json {

enum class Type : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

// One value. The members of an array or object follow it in memory.
struct Node {
  // Its place in the text; a string's is within the quotes.
  uint32_t begin;
  uint32_t size;
  uint32_t keyBegin;
  uint32_t keySize;
  // Itself and all beneath it.
  uint32_t span;
  uint32_t memberCount;
  Type type;

  bool isContainer() const { return type >= Type::kArray; }

  struct Iterator {
    const Node* at;
    const Node& operator*() const { return *at; }
    void operator++() { at += at->span; }
    bool operator==(const Iterator& other) const = default;
  };
  struct Members {
    const Node* parent;
    Iterator begin() const { return {parent + 1}; }
    Iterator end() const { return {parent + parent->span}; }
  };
  Members members() const { return {this}; }
  // Of an array, counting from its end if negative. Null if there is none.
  const Node* element(int64_t index) const;
};

// What RapidJSON's reader found in a body, as places in its text. So a selected value is a slice
// of the body, and a number keeps its digits.
class Document final : public Shared {
 public:
  // The message's own if it has one, else a new one that it then keeps.
  static Result<const Document*> of(const Message& message);

  // Null for a blank body.
  const Node* root() const { return nodes_.empty() ? nullptr : nodes_.data(); }

  // A string's value, or anything else as the body spells it.
  std::string_view text(const Node& node) const {
    return {(node.type == Type::kString ? decoded_.data() : source_.data()) + node.begin,
            node.size};
  }
  std::string_view key(const Node& member) const {
    return {decoded_.data() + member.keyBegin, member.keySize};
  }
  // Of several with one key, the last. Null if there is none.
  const Node* member(const Node& object, std::string_view key) const;

  // Adds `text(node)`, as a slice unless it had escapes.
  void addItem(const Node& node, Selection& out) const;

 private:
  class Builder;
  Result<> parse(std::string_view source);

  std::string_view source_;
  // A copy of the source, in which RapidJSON has decoded each string where it stood.
  std::string decoded_;
  std::vector<Node> nodes_;
};

}  // namespace millrace::json
