#pragma once

#include <cstdint>

namespace millrace::json {

enum class Type : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

// One value. The members of an array or object follow it in memory.
struct Node {
  // A string with escapes is decoded when it is first read.
  enum class Spelling : uint8_t { kPlain, kEscaped, kDecoded };

  // Whoever adds one sets all of it, and zeroing it first would be a tenth of a scan.
  Node() {}  // NOLINT(modernize-use-equals-default)
  void set(Type newType, uint32_t newBegin, uint32_t newSize, uint32_t newKeyBegin,
           uint32_t newKeySize) {
    begin = newBegin;
    size = newSize;
    keyBegin = newKeyBegin;
    keySize = newKeySize;
    span = 1;
    memberCount = 0;
    type = newType;
    spelling = Spelling::kPlain;
  }

  // Its place in the text; a string's is within the quotes.
  uint32_t begin;
  mutable uint32_t size;
  uint32_t keyBegin;
  uint32_t keySize;
  // Itself and all beneath it.
  uint32_t span;
  uint32_t memberCount;
  Type type;
  mutable Spelling spelling;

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
  const Node* element(int64_t index) const {
    if (index < 0) index += memberCount;
    if (type != Type::kArray || index < 0 || index >= memberCount) return nullptr;
    if (span == memberCount + 1) return this + 1 + index;
    Iterator member = members().begin();
    while (index-- > 0) ++member;
    return member.at;
  }
};

}  // namespace millrace::json
