#pragma once

#include "formats/json/document.h"

namespace millrace::multilang {

// One JSON object from a child. It lasts only as long as the call that it is passed to.
struct Command {
  const json::Document& document;

  // Null if it is absent or null.
  const json::Node* find(std::string_view key) const {
    const json::Node* node = document.member(*document.root(), key);
    return node != nullptr && node->type != json::Type::kNull ? node : nullptr;
  }
  // A string's value, or anything else as it is spelled.
  std::string_view text(std::string_view key, std::string_view otherwise = {}) const {
    const json::Node* node = find(key);
    return node != nullptr ? document.text(*node) : otherwise;
  }
  std::string_view name() const { return text("command"); }
  // The task that a direct emit is for, from 1; else 0.
  uint32_t task() const;
};

}  // namespace millrace::multilang
