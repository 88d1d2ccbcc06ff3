#include "bolts/select/delimiter.h"

#include <fmt/core.h>

#include "topology/base/text.h"

namespace millrace {

void ValueType<Delimiter>::read(const Setting& setting, Delimiter& delimiter, Problems& problems) {
  if (!expectScalar(setting, problems) || setting.text.empty()) return;
  const std::string_view text = setting.text;
  // QBroker skips the first two characters unseen, and an odd last digit.
  for (size_t at = 2; at + 2 <= text.size(); at += 2) {
    uint8_t byte = 0;
    if (std::from_chars(&text[at], &text[at] + 2, byte, 16).ptr != &text[at] + 2) {
      delimiter.bytes.clear();
      break;
    }
    delimiter.bytes += static_cast<char>(byte);
  }
  if (!delimiter.bytes.empty() && equalsIgnoreAsciiCase(text, spelled(delimiter))) return;
  const std::string problem =
      fmt::format("expected 0x and then two hex digits for each byte, as in 0x0d0a, got \"{}\"",
                  printable(excerpt(text, 60)));
  if (delimiter.bytes.empty() || !setting.place.file || !setting.place.file->imported) {
    return problems.error(setting.place, problem);
  }
  problems.warn(setting.place, problem + "; like QBroker, this reads it as " + spelled(delimiter));
}

std::string spelled(const Delimiter& delimiter) {
  std::string text = "0x";
  for (const char byte : delimiter.bytes) text += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return text;
}

}  // namespace millrace
