#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/node.h"
#include "formats/selection.h"
#include "topology/message/message.h"

namespace millrace::json {

// The values of a body, as places in its text. So a selected value is a slice of the body, and a
// number keeps its digits.
class Document final : public Shared {
 public:
  // The message's own if it has one, else a new one that it then keeps.
  static Result<const Document*> of(const Message& message);

  // What `of` does with a text that the scanner declines. The text must outlive it.
  Result<> parseWithRapidJson(std::string_view source);

  // Null for a blank body.
  const Node* root() const { return nodes_.empty() ? nullptr : nodes_.data(); }

  // A string's value, or anything else as the body spells it. Only a plain one lies in the body.
  std::string_view text(const Node& node) const {
    if (node.spelling != Node::Spelling::kPlain) return decoded(node);
    return {source_.data() + node.begin, node.size};
  }
  std::string_view key(const Node& member) const {
    return {keys_ + member.keyBegin, member.keySize};
  }

  // Of several with one key, the last. Null if there is none.
  [[gnu::always_inline]] const Node* member(const Node& object, std::string_view wanted) const {
    const Node* found = nullptr;
    if (object.type != Type::kObject) return nullptr;
    for (const Node& candidate : object.members()) {
      if (sameName(key(candidate), wanted)) found = &candidate;
    }
    return found;
  }

  // Adds `text(node)`, as a slice unless it had escapes.
  [[gnu::always_inline]] void addItem(const Node& node, Selection& out) const {
    if (node.spelling != Node::Spelling::kPlain) return out.addCopy(decoded(node));
    out.addSlice(text(node));
    if (node.isContainer()) out.placeLast(&node - nodes_.data());
  }

 private:
  class Builder;
  Result<> parse(std::string_view source, BodyType type);
  std::string_view decoded(const Node& string) const;

  std::string_view source_;
  // Empty, or a copy of the source in which RapidJSON has decoded strings where they stood.
  mutable std::string decoded_;
  const char* keys_ = nullptr;
  std::vector<Node> nodes_;
};

}  // namespace millrace::json
