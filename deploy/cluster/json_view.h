#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "topology/base/result.h"

namespace millrace {

// A part of a scheduler's JSON answer. What is absent, null or of another type reads as empty.
class JsonView {
 public:
  JsonView() = default;
  static Result<JsonView> parse(std::string_view text);

  explicit operator bool() const { return value_ != nullptr; }
  JsonView operator[](std::string_view key) const;
  std::vector<JsonView> items() const;
  std::vector<std::pair<std::string, JsonView>> members() const;
  std::string text() const;
  int64_t number() const;
  bool isTrue() const;

 private:
  template <class Value>
  JsonView part(const Value& value) const;

  // A RapidJSON value, which shares in owning its document.
  std::shared_ptr<const void> value_;
};

// As a JSON string, which YAML reads too.
std::string jsonText(std::string_view text);

}  // namespace millrace
