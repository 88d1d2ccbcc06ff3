#include "topology/amqp/broker_url.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/loopback.h"
#include "topology/base/text.h"

namespace millrace::amqp {
namespace {

std::string percentDecode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = text[at];
    if (byte == '%' && at + 2 < text.size()) {
      const char* digits = &text[at + 1];
      uint8_t escaped = 0;
      if (std::from_chars(digits, digits + 2, escaped, 16).ptr == digits + 2) {
        byte = escaped;
        at += 2;
      }
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

Error wrong(std::string_view what) {
  return {fmt::format("{}; expected amqp://HOST:PORT or amqps://HOST:PORT", what)};
}

bool isHostCharacter(unsigned char character) {
  return std::isalnum(character) || std::string_view("-._:%").find(character) != std::string::npos;
}

}  // namespace

Result<BrokerUrl> BrokerUrl::parse(std::string_view text) {
  BrokerUrl url;
  text = trim(text);
  if (const size_t end = text.find("://"); end != std::string_view::npos) {
    url.secure = equalsIgnoreAsciiCase(text.substr(0, end), "amqps");
    if (!url.secure && !equalsIgnoreAsciiCase(text.substr(0, end), "amqp")) {
      return wrong("the URL has an unknown scheme");
    }
    text.remove_prefix(end + 3);
  }
  if (const size_t end = text.rfind('@'); end != std::string_view::npos) {
    const size_t colon = std::min(text.find(':'), end);
    url.user = percentDecode(text.substr(0, colon));
    if (colon < end) url.password = percentDecode(text.substr(colon + 1, end - colon - 1));
    text.remove_prefix(end + 1);
  }
  if (text.find('?') != std::string_view::npos) return wrong("the URL can't take options");
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    url.virtualHost = percentDecode(text.substr(slash + 1));
    text = text.substr(0, slash);
  }
  url.port = url.secure ? 5671 : 5672;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && text.back() != ']') {
    const auto port = parseNumber<uint16_t>(text.substr(colon + 1));
    if (!port) return wrong("the URL's port is not a number up to 65535");
    url.port = *port;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (text.empty() || !std::ranges::all_of(text, isHostCharacter)) {
    return wrong("the URL has no valid host");
  }
  url.host = text;
  return url;
}

std::string BrokerUrl::address() const {
  const bool isIpv6 = host.find(':') != std::string::npos;
  return fmt::format("{}:{}", isIpv6 ? "[" + host + "]" : host, port);
}

bool BrokerUrl::isLoopback() const {
  return isLoopbackHost(host);
}

}  // namespace millrace::amqp
