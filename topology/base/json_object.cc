#include "topology/base/json_object.h"

#include "topology/base/escape.h"

namespace millrace {

std::string terminalSafeJson(std::string_view json) {
  std::string safe;
  for (size_t at = 0; at < json.size(); ++at) {
    // U+0080 to U+009F.
    const bool isC1 = json[at] == '\xC2' && at + 1 < json.size() && (json[at + 1] & 0xE0) == 0x80;
    if (isC1 || json[at] == '\x7f') {
      at += isC1 ? 1 : 0;
      safe += fmt::format("\\u{:04X}", static_cast<uint8_t>(json[at]));
    } else {
      safe += json[at];
    }
  }
  return safe;
}

std::string jsonString(std::string_view text) {
  std::string out = "\"";
  appendJsonEscaped(out, text);
  return terminalSafeJson(out) + '"';
}

std::string jsonList(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

JsonObject& JsonObject::raw(std::string_view name, std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(jsonString(name)).append(":").append(json);
  return *this;
}

}  // namespace millrace
