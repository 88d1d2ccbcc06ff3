#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "topology/api/event_loop.h"
#include "topology/base/result.h"

struct evhttp;
struct evhttp_request;

namespace millrace::http {

struct Address {
  std::string host = "127.0.0.1";
  // 0 lets the system choose.
  uint16_t port = 0;

  // `HOST:PORT`, with an IPv6 host in brackets.
  static Result<Address> parse(std::string_view text);
  std::string text() const;
  bool isLoopback() const;
};

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;
  // By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  // Whether it has `Authorization: Bearer TOKEN`.
  bool bears(std::string_view token) const;
  // Empty if the query lacks it.
  std::string parameter(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::map<std::string, std::string> headers{{"Content-Type", "text/plain; charset=utf-8"}};
};

// Serves HTTP on an event loop, with no thread of its own, so its process can still fork.
//
// No other web page can use it: it refuses a request from another origin, and on loopback one for
// a host name that is not loopback's, which is how a page would reach it through its own DNS name.
class Server {
 public:
  using Handler = std::function<Response(const Request&)>;

  // A handler that may block runs on the loop's pool, and then the process can't fork.
  enum class Handling { kOnTheLoop, kMayBlock };

  // Throws if the address can't be bound.
  Server(EventLoop& loop, Address address, Handler handler,
         Handling handling = Handling::kOnTheLoop);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // With the port that was chosen.
  const Address& address() const { return address_; }

 private:
  void answer(evhttp_request* raw);

  EventLoop& loop_;
  Address address_;
  Handler handler_;
  Handling handling_;
  std::unique_ptr<evhttp, void (*)(evhttp*)> server_;
};

}  // namespace millrace::http
