#pragma once

#include <cstdint>
#include <string>

#include "topology/base/result.h"

namespace millrace::amqp {

// `amqp[s]://[user[:password]@]host[:port][/virtual-host]`. The scheme may be left out.
struct BrokerUrl {
  static constexpr std::string_view kTypeName = "URL";
  // An error never quotes the text, which may hold a password.
  static Result<BrokerUrl> parse(std::string_view text);

  // `host:port`, for logs.
  std::string address() const;
  bool isLoopback() const;

  bool secure = false;
  std::string user;
  std::string password;
  std::string host;
  uint16_t port = 0;
  std::string virtualHost;
};

}  // namespace millrace::amqp
