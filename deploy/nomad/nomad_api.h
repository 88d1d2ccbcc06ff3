#pragma once

#include "deploy/cluster/json_view.h"
#include "deploy/http/client.h"

namespace millrace {

// Nomad's HTTP API, reached as Nomad's own command would: with the token, namespace, region and TLS
// settings of the NOMAD_* variables. Several threads may use it at once.
class NomadApi {
 public:
  // Without `space`, the namespace is NOMAD_NAMESPACE.
  NomadApi(std::string address, const std::optional<std::string>& space);

  // Each `path` follows /v1/, and may have a query. What does not exist is an empty view.
  Result<JsonView> get(const std::string& path) const;
  Result<JsonView> put(const std::string& path, std::string body) const;
  // For a compare-and-swap: false if someone else was first.
  Result<bool> putUnlessChanged(const std::string& path, std::string body) const;
  Result<> remove(const std::string& path) const;
  // Gives an answer's text to `receive` piece by piece, and with `endless` waits for all of it.
  Result<> stream(const std::string& path, bool endless, http::Receiver receive) const;

 private:
  http::Call callTo(const std::string& path, std::string method) const;
  // An answer is an error unless its status is 200, 204 or `expected`.
  Result<http::Answer> send(const http::Call& call, long expected = 200) const;
  Result<JsonView> parse(const Result<http::Answer>& answer) const;

  std::string address_;
  // For messages: without any password that the address has.
  std::string title_;
  std::string scope_;
  http::Call common_;
};

}  // namespace millrace
