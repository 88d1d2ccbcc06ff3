#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "topology/base/result.h"

namespace millrace::http {

struct Call {
  std::string url;
  // Each as `Name: value`.
  std::vector<std::string> headers;
  std::string method = "GET";
  std::optional<std::string> body;
  std::chrono::milliseconds timeout{3000};
};

struct Answer {
  long status = 0;
  std::string body;
};

// Blocks. It uses no proxy and follows no redirect, so a token goes only where it was meant to.
// An error means that no answer came.
Result<Answer> send(const Call& call);

}  // namespace millrace::http
