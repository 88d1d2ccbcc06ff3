#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "topology/base/result.h"

namespace millrace {

struct Setting;

// A part of a scheduler's JSON answer. What is absent or null reads as empty.
class JsonView {
 public:
  JsonView() = default;
  static Result<JsonView> parse(std::string_view text);

  explicit operator bool() const { return value_ != nullptr; }
  JsonView operator[](std::string_view key) const;
  std::vector<JsonView> items() const;
  std::vector<std::pair<std::string, JsonView>> members() const;
  // Of any scalar.
  std::string text() const;
  int64_t number() const;
  bool isTrue() const;

 private:
  JsonView part(const Setting& value) const;

  // It shares in owning the whole answer.
  std::shared_ptr<const Setting> value_;
};

// As a JSON string, which YAML reads too.
std::string jsonText(std::string_view text);

}  // namespace millrace
