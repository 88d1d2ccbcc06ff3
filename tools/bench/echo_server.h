#pragma once

#include <sys/types.h>

#include <string>

namespace millrace::bench {

// An HTTP server on loopback that answers with the request's body. It is a process of its own, so
// that its time counts for no topology.
class EchoServer {
 public:
  EchoServer();
  EchoServer(const EchoServer&) = delete;
  EchoServer& operator=(const EchoServer&) = delete;
  ~EchoServer();

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

 private:
  int port_;
  pid_t pid_;
};

}  // namespace millrace::bench
