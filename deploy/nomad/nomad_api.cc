#include "deploy/nomad/nomad_api.h"

#include <fmt/core.h>

#include <cstdlib>

#include "deploy/cluster/stored_form.h"
#include "topology/base/escape.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

constexpr long kForbidden = 403;
constexpr long kNotFound = 404;
constexpr long kConflict = 409;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::string(trim(value)) : std::string();
}

}  // namespace

NomadApi::NomadApi(std::string address, const std::optional<std::string>& space)
    : address_(std::move(address)) {
  while (address_.ends_with('/')) address_.pop_back();
  title_ = "Nomad at " + address_.substr(address_.rfind('@') + 1);
  const std::string chosen = space.value_or(variable("NOMAD_NAMESPACE"));
  appendUrlEscaped(scope_ = "namespace=", chosen.empty() ? "default" : chosen);
  if (const std::string region = variable("NOMAD_REGION"); !region.empty()) {
    appendUrlEscaped(scope_ += "&region=", region);
  }
  if (const std::string token = variable("NOMAD_TOKEN"); !token.empty()) {
    common_.headers.push_back("X-Nomad-Token: " + token);
  }
  if (const std::string login = variable("NOMAD_HTTP_AUTH"); !login.empty()) {
    common_.headers.push_back("Authorization: Basic " + toBase64(login));
  }
  const std::string skip = variable("NOMAD_SKIP_VERIFY");
  common_.timeout = std::chrono::seconds(10);
  common_.tls = {.authorityFile = variable("NOMAD_CACERT"),
                 .authorityFolder = variable("NOMAD_CAPATH"),
                 .certificateFile = variable("NOMAD_CLIENT_CERT"),
                 .keyFile = variable("NOMAD_CLIENT_KEY"),
                 .serverName = variable("NOMAD_TLS_SERVER_NAME"),
                 .verifies = skip != "1" && !equalsIgnoreAsciiCase(skip, "true")};
}

http::Call NomadApi::callTo(const std::string& path, std::string method) const {
  http::Call call = common_;
  const char joint = path.find('?') == std::string::npos ? '?' : '&';
  call.url = fmt::format("{}/v1/{}{}{}", address_, path, joint, scope_);
  call.method = std::move(method);
  return call;
}

Result<http::Answer> NomadApi::send(const http::Call& call, long expected) const {
  Result<http::Answer> answer = http::send(call);
  if (!answer) return Error{fmt::format("cannot reach {}: {}", title_, answer.error().message)};
  const long status = answer->status;
  if (status == 200 || status == 204 || status == expected) return answer;
  const std::string said = excerpt(trim(answer->body), 400);
  if (status != kForbidden) return Error{fmt::format("{} answered {}: {}", title_, status, said)};
  const size_t path = address_.size();
  return Error{fmt::format(
      "{} refused {} {} ({}); {}", title_, call.method,
      call.url.substr(path, call.url.find('?', path) - path), said,
      variable("NOMAD_TOKEN").empty() ? "set NOMAD_TOKEN" : "check NOMAD_TOKEN and its policy")};
}

Result<JsonView> NomadApi::parse(const Result<http::Answer>& answer) const {
  if (!answer) return answer.error();
  if (answer->status == kNotFound) return JsonView();
  Result<JsonView> parsed = JsonView::parse(answer->body);
  return parsed ? parsed : Error{fmt::format("{}: {}", title_, parsed.error().message)};
}

Result<JsonView> NomadApi::get(const std::string& path) const {
  // A list is never missing, so there 404 means that the address is not Nomad's.
  const bool isList = path.find('/') == std::string::npos;
  return parse(send(callTo(path, "GET"), isList ? 200 : kNotFound));
}

Result<JsonView> NomadApi::put(const std::string& path, std::string body) const {
  http::Call call = callTo(path, "PUT");
  call.body = std::move(body);
  return parse(send(call));
}

Result<bool> NomadApi::putUnlessChanged(const std::string& path, std::string body) const {
  http::Call call = callTo(path, "PUT");
  call.body = std::move(body);
  const Result<http::Answer> answer = send(call, kConflict);
  if (!answer) return answer.error();
  return answer->status != kConflict;
}

Result<> NomadApi::remove(const std::string& path) const {
  const Result<http::Answer> answer = send(callTo(path, "DELETE"), kNotFound);
  return answer ? Result<>() : answer.error();
}

Result<> NomadApi::stream(const std::string& path, bool endless, http::Receiver receive) const {
  http::Call call = callTo(path, "GET");
  call.receive = std::move(receive);
  if (endless) call.timeout = {};
  const Result<http::Answer> answer = send(call);
  return answer ? Result<>() : answer.error();
}

}  // namespace millrace
