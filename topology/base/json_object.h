#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace millrace {

// The same JSON, with the control characters that it allows and a terminal obeys escaped too.
std::string terminalSafeJson(std::string_view json);
std::string jsonString(std::string_view text);
std::string jsonList(const std::vector<std::string>& items);

// One JSON object, built a member at a time.
class JsonObject {
 public:
  JsonObject& raw(std::string_view name, std::string_view json);
  JsonObject& text(std::string_view name, std::string_view value) {
    return raw(name, jsonString(value));
  }
  template <std::integral Value>
  JsonObject& value(std::string_view name, Value number) {
    return raw(name, fmt::to_string(number));
  }
  JsonObject& value(std::string_view name, double number) {
    return raw(name, fmt::format("{:.6g}", number));
  }
  JsonObject& list(std::string_view name, const std::vector<std::string>& items) {
    return raw(name, jsonList(items));
  }
  std::string json() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

}  // namespace millrace
