#include "deploy/http/server.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "topology/api/limits.h"
#include "topology/base/loopback.h"
#include "topology/base/text.h"
#include "topology/runtime/system_loop.h"

namespace millrace::http {
namespace {

// libevent refuses with a page of its own, which can't name the limit. So it is let read further.
constexpr uint64_t kReadPastTheLimit = 1 << 20;
constexpr int kTimeoutSeconds = 30;

Request read(evhttp_request* raw) {
  Request request;
  request.method = evhttp_request_get_command(raw) == EVHTTP_REQ_POST ? "POST" : "GET";
  const evhttp_uri* uri = evhttp_request_get_evhttp_uri(raw);
  if (const char* path = evhttp_uri_get_path(uri)) request.path = path;
  if (const char* text = evhttp_uri_get_query(uri)) {
    evkeyvalq query{};
    evhttp_parse_query_str(text, &query);
    for (const evkeyval* item = query.tqh_first; item != nullptr; item = item->next.tqe_next) {
      request.query[item->key] = item->value;
    }
    evhttp_clear_headers(&query);
  }
  const evkeyval* header = evhttp_request_get_input_headers(raw)->tqh_first;
  for (; header != nullptr; header = header->next.tqe_next) {
    std::string name = header->key;
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    request.headers[name] = header->value;
  }
  evbuffer* body = evhttp_request_get_input_buffer(raw);
  request.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

std::string valueIn(const std::map<std::string, std::string>& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

bool isTooLarge(const Request& request) {
  size_t head = request.path.size();
  for (const auto* values : {&request.query, &request.headers}) {
    for (const auto& [name, value] : *values) head += name.size() + value.size();
  }
  return std::max(head, request.body.size()) > most(LimitKey::kRequestBytes);
}

// For each new connection, since a worker listens before it has read its topology.
bufferevent* boundRequests(event_base* /*base*/, void* server) {
  const auto size = static_cast<ev_ssize_t>(most(LimitKey::kRequestBytes) + kReadPastTheLimit);
  evhttp_set_max_headers_size(static_cast<evhttp*>(server), size);
  evhttp_set_max_body_size(static_cast<evhttp*>(server), size);
  return nullptr;
}

std::optional<Response> refusal(const Request& request, const Address& listener) {
  if (isTooLarge(request)) {
    return Response{HTTP_ENTITYTOOLARGE,
                    fmt::format("the request is over {}\n", wordingOf(LimitKey::kRequestBytes))};
  }
  const std::string host = valueIn(request.headers, "host");
  if (listener.isLoopback()) {
    const bool hasPort = !host.ends_with(']') && host.find(':') != std::string::npos;
    const Result<Address> named = Address::parse(hasPort ? host : host + ":80");
    if (!named || !named->isLoopback()) {
      return Response{403, "on loopback, Host must be localhost or a loopback address\n"};
    }
  }
  const std::string origin = valueIn(request.headers, "origin");
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host) {
    return Response{403, "requests from other origins are refused\n"};
  }
  return std::nullopt;
}

Response handle(const Server::Handler& handler, const Request& request) {
  try {
    return handler(request);
  } catch (const std::exception& error) {
    return {HTTP_INTERNAL, error.what()};
  }
}

void reply(evhttp_request* raw, Response response) {
  response.headers.insert({{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}});
  for (const auto& [name, value] : response.headers) {
    evhttp_add_header(evhttp_request_get_output_headers(raw), name.c_str(), value.c_str());
  }
  if (evhttp_request_get_command(raw) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(raw), response.body.data(), response.body.size());
  }
  evhttp_send_reply(raw, response.status, nullptr, nullptr);
}

}  // namespace

Result<Address> Address::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = parseNumber<uint16_t>(text.substr(colon + 1));
  if (colon == 0 || colon == std::string_view::npos || !port) {
    return Error{fmt::format("expected HOST:PORT, got \"{}\"", text)};
  }
  std::string host(text.substr(0, colon));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  return Address{host, *port};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Address::isLoopback() const {
  return isLoopbackHost(host);
}

std::string Request::parameter(const std::string& name) const {
  return valueIn(query, name);
}

bool Request::bears(std::string_view token) const {
  const auto given = headers.find("authorization");
  const std::string expected = fmt::format("Bearer {}", token);
  return !token.empty() && given != headers.end() && given->second.size() == expected.size() &&
         CRYPTO_memcmp(given->second.data(), expected.data(), expected.size()) == 0;
}

Server::Server(EventLoop& loop, Address address, Handler handler, Handling handling)
    : loop_(loop),
      address_(std::move(address)),
      handler_(std::move(handler)),
      handling_(handling),
      server_(evhttp_new(libeventBaseOf(loop)), evhttp_free) {
  evhttp_set_allowed_methods(server_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
  evhttp_set_bevcb(server_.get(), boundRequests, server_.get());
  evhttp_set_timeout(server_.get(), kTimeoutSeconds);
  evhttp_set_gencb(
      server_.get(),
      [](evhttp_request* raw, void* self) { static_cast<Server*>(self)->answer(raw); }, this);
  evhttp_bound_socket* bound =
      evhttp_bind_socket_with_handle(server_.get(), address_.host.c_str(), address_.port);
  if (bound == nullptr) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}", address_.text(), std::strerror(errno)));
  }
  // The port is at the same place in an IPv4 address.
  sockaddr_in6 own{};
  socklen_t size = sizeof own;
  ::getsockname(evhttp_bound_socket_get_fd(bound), reinterpret_cast<sockaddr*>(&own), &size);
  address_.port = ntohs(own.sin6_port);
}

void Server::answer(evhttp_request* raw) {
  Request request = read(raw);
  if (std::optional<Response> refused = refusal(request, address_))
    return reply(raw, *std::move(refused));
  if (handling_ == Handling::kOnTheLoop) return reply(raw, handle(handler_, request));
  // libevent keeps a request until it is answered, even if its client has gone.
  const auto response = std::make_shared<Response>();
  loop_.offload([response, handler = handler_,
                 asked = std::move(request)] { *response = handle(handler, asked); },
                [response, raw] { reply(raw, std::move(*response)); });
}

}  // namespace millrace::http
