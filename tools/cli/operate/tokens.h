#pragma once

#include <string>

#include "deploy/http/server.h"

// The tokens of `run` and `ui`. They are kept out of logs and command lines.
namespace millrace {

// MILLRACE_TOKEN if that is set, and else a new random one.
std::string tokenToServeWith();
// MILLRACE_TOKEN if that is set, and else the one that a `run` at this address has left.
Result<std::string> tokenFor(const http::Address& address);

// Where a browser finds the dashboard. The token goes in the fragment, which it does not send.
std::string dashboardLink(http::Address address, const std::string& token = {});

// While it lives, `tokenFor` gives the token to this user's other processes.
class LeftToken {
 public:
  LeftToken(const http::Address& address, const std::string& token);
  LeftToken(const LeftToken&) = delete;
  LeftToken& operator=(const LeftToken&) = delete;
  ~LeftToken();

 private:
  std::string path_;
};

}  // namespace millrace
