#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "topology/base/result.h"

namespace millrace::http {

// Each is left to the system while it is empty.
struct Tls {
  std::string authorityFile;
  std::string authorityFolder;
  std::string certificateFile;
  std::string keyFile;
  // What the server's certificate must name, in place of the URL's host.
  std::string serverName;
  bool verifies = true;
};

// Takes a piece of an answer, and says whether to go on. It is also given empty pieces, about once
// a second, while nothing comes.
using Receiver = std::function<bool(std::string_view piece)>;

struct Call {
  std::string url;
  // Each as `Name: value`.
  std::vector<std::string> headers;
  std::string method = "GET";
  std::optional<std::string> body;
  // 0 for none.
  std::chrono::milliseconds timeout{3000};
  Tls tls;
  // If set, it takes the body of an answer with status 200.
  Receiver receive;
};

struct Answer {
  long status = 0;
  std::string body;
};

// Blocks. It uses no proxy and follows no redirect, so a token goes only where it was meant to.
// An error means that no answer came.
Result<Answer> send(const Call& call);

}  // namespace millrace::http
