#pragma once

#include <optional>

#include "bolts/rules/display.h"

namespace millrace {

// What passes between an original and its items: StringProperty one way, CountField the other.
class Inheritance {
 public:
  Inheritance() = default;
  // `itemsGetCount` is false for a split, which in QBroker counts only when it is done.
  Inheritance(const StringProperty& copied, std::optional<Field> countField, bool itemsGetCount);

  // Gives an empty message the headers and properties that each of `count` items gets.
  Result<> bequeath(const Message& original, uint64_t count, Message& item);

  // Whether `amended` would differ from the original.
  bool amends(const Message& original) const;
  // The original as it goes to bypass.
  Result<Message> amended(const Message& original, uint64_t count) const;

 private:
  void copyEverything(const Message& original, Message& item);
  Result<> copyListed(const Message& original, Message& item) const;
  Result<> setCount(Message& message, uint64_t count) const;

  bool copiesAll_ = false;
  std::vector<Field> listed_;
  std::optional<Field> countField_;
  bool itemsGetCount_ = false;
  // Has the last JMSType that was all there was to copy, so that items can share their headers.
  Message typed_;
};

}  // namespace millrace
