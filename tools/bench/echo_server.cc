#include "tools/bench/echo_server.h"

#include <event2/event.h>
#include <event2/http.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/process.h"

namespace millrace::bench {
namespace {

void echo(evhttp_request* request, void* /*unused*/) {
  evhttp_send_reply(request, HTTP_OK, "OK", evhttp_request_get_input_buffer(request));
}

[[noreturn]] void serve(int port) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  event_base* base = event_base_new();
  evhttp* server = evhttp_new(base);
  evhttp_set_gencb(server, echo, nullptr);
  if (evhttp_bind_socket(server, "127.0.0.1", port) == 0) event_base_dispatch(base);
  ::_exit(1);
}

}  // namespace

EchoServer::EchoServer() : port_(test::freePort()), pid_(::fork()) {
  if (pid_ < 0) throw std::runtime_error("can't start the HTTP server");
  if (pid_ == 0) serve(port_);
  ::setenv("no_proxy", "127.0.0.1", 1);
  test::eventually([&] { return test::acceptsConnections(port_); });
}

EchoServer::~EchoServer() {
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

}  // namespace millrace::bench
