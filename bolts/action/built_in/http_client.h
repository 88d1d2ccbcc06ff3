#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "topology/api/event_loop.h"
#include "topology/base/result.h"

namespace millrace {

struct HttpRequest {
  std::string method;
  std::string url;
  // Each is `Name: value`.
  std::vector<std::string> headers;
  std::optional<std::string> body;
  Duration timeout{};
  size_t longestReply = 0;
  // Empty for the system's certificates.
  std::string caFile;
};

struct HttpReply {
  // 0 if there was no complete reply, and then `error` says why.
  int status = 0;
  std::string error;
  bool tooLong = false;
  std::string body;
  // What its Retry-After header asked for.
  Duration retryAfter{};
};

// Many libcurl transfers at once on an event loop, with connections kept for reuse. It checks
// certificates and host names, and follows no redirect.
class HttpClient {
 public:
  using Done = std::function<void(HttpReply)>;

  explicit HttpClient(EventLoop& loop);
  // Drops the transfers under way, without calling back.
  ~HttpClient();

  // `request` must last until `done` is called, which is never from within this call.
  void send(const HttpRequest& request, Done done);

  // The scheme, host and port of an http or https URL: it without anything that may be secret.
  static Result<std::string> originOf(const std::string& url);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
