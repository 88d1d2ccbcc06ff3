#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <random>

#include "bolts/action/built_in/exchange.h"
#include "bolts/action/built_in/http_client.h"
#include "formats/regex/regex.h"
#include "topology/base/text.h"
#include "topology/config/run_time_files.h"

namespace millrace {
namespace {

enum class Method { kGet, kHead, kDelete, kPost, kPut, kPatch };

Choices<Method> choices(Method /*tag*/) {
  return {{"GET", Method::kGet},   {"HEAD", Method::kHead}, {"DELETE", Method::kDelete},
          {"POST", Method::kPost}, {"PUT", Method::kPut},   {"PATCH", Method::kPatch}};
}

bool matches(std::string_view pattern, std::string_view text) {
  return Regex::parse(pattern)->search(text);
}

// Escaping leaves dots alone, so a value could otherwise climb out of the path.
bool hasDotSegment(std::string_view url) {
  const std::string path = std::string(url.substr(0, url.find('?'))) + '/';
  return path.find("/../") != std::string::npos || path.find("/./") != std::string::npos;
}

bool mayPass(const HttpReply& reply) {
  if (reply.status == 0) return !reply.tooLong;
  return reply.status == 408 || reply.status == 429 || reply.status >= 500;
}

class HttpAction final : public ExchangeAction {
 public:
  HttpAction() : ExchangeAction(std::chrono::seconds(10), 16) {}

  void describe(Keys& keys) override {
    keys.required("URL", url_, "Variables may stand in its path and query, and are escaped.");
    keys.optional("Method", method_, "GET, HEAD and DELETE send no body unless `Body` is given.");
    keys.optional("Headers", headers_, "Request headers, whose values may have variables.");
    ExchangeAction::describe(keys);
    keys.optional("StatusField", statusField_, "The property that gets the reply's status.");
    keys.optional("Attempts", attempts_,
                  "Tries in all, after a time-out, a broken connection, 408, 429 or 5xx.");
    keys.optional("Backoff", backoff_, "The pause before the second try. It doubles each time.");
    keys.optional("MaxBackoff", maxBackoff_, "The longest pause, even if Retry-After asks more.");
    keys.optional("CAFile", caFile_, "Certificates to trust, in PEM, beside the system's folder.");
  }

  void check(const Given& given) override {
    ExchangeAction::check(given);
    if (given.has("URL")) checkUrl(given);
    for (const auto& [name, value] : headers_) {
      if (!matches(R"(^[-!#$%&'*+.^_`|~0-9A-Za-z]+\z)", name)) {
        given.error("Headers", fmt::format("\"{}\" can't be a header's name", name));
      }
    }
    if (statusField_.empty() || Field(statusField_).isHeader()) {
      given.error("StatusField", "give a property's name");
    }
    if (attempts_ == 0) given.error("Attempts", "give 1 or more");
    caFile_ = locateCredential(given.place("CAFile"), caFile_);
  }

  void open(Context& context) override {
    context_ = &context;
    client_.emplace(context.loop());
  }

  void start(const Tuple& input, Answer answer) override {
    Result<HttpRequest> request = requestFor(input);
    if (!request) return answer({Status::reject(request.error().message)});
    send(calls_.insert(calls_.end(), {*std::move(request), &input, std::move(answer)}));
  }

 private:
  struct Call {
    HttpRequest request;
    const Tuple* input;
    Answer answer;
    uint32_t tries = 0;
    std::unique_ptr<Timer> pause;
  };
  using CallHandle = std::list<Call>::iterator;

  void checkUrl(const Given& given) {
    if (!url_.isConstant() && !matches("^[^/]*//[^/?]+[/?]", url_.variables().front().before)) {
      return given.error("URL", "a message can't choose the host; use variables only after it");
    }
    std::string sample;
    url_.appendWith(sample, [&](const Field& /*field*/) { sample += 'x'; });
    const Result<std::string> origin = HttpClient::originOf(sample);
    if (!origin) return given.error("URL", origin.error().message);
    origin_ = *origin;
    if (!url_.isConstant() && hasDotSegment(sample)) given.error("URL", "write it without . or ..");
  }

  std::string_view contentTypeOf(const Message& message, std::string_view body) const {
    const Bytes& own = message.headers().contentType;
    if (!bodyTemplate() && !own.empty() && message.type() != BodyType::kMap) return own;
    if (!isUtf8(body)) return "application/octet-stream";
    switch (formatOf(body)) {
      case Escape::kXml: return "application/xml; charset=utf-8";
      case Escape::kJson: return "application/json";
      default: return "text/plain; charset=utf-8";
    }
  }

  Result<HttpRequest> requestFor(const Tuple& input) const {
    const Message& message = input.message();
    HttpRequest request{.method = ValueType<Method>::show(method_),
                        .url = url_.fill(message, Escape::kUrl),
                        .timeout = timeout(),
                        .longestReply = longestReply(),
                        .caFile = caFile_};
    if (!url_.isConstant() && hasDotSegment(request.url)) {
      return Error{"a value in the URL's path is . or .., which would change the path"};
    }
    if (method_ >= Method::kPost || bodyTemplate()) request.body = textToSend(message);
    std::vector<std::pair<std::string, std::string>> headers;
    for (const auto& [name, value] : headers_) headers.emplace_back(name, value.fill(message));
    const auto addDefault = [&](std::string_view name, std::string_view value) {
      const auto isIt = [&](const auto& given) { return equalsIgnoreAsciiCase(given.first, name); };
      if (std::ranges::none_of(headers_, isIt)) headers.emplace_back(name, value);
    };
    if (request.body) addDefault("Content-Type", contentTypeOf(message, *request.body));
    addDefault("Idempotency-Key", input.lineage().id.hex());
    for (const auto& [name, value] : headers) {
      if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
        return Error{fmt::format("the value for the header {} has a line break or NUL", name)};
      }
      request.headers.push_back(fmt::format("{}: {}", name, value));
    }
    return request;
  }

  void send(CallHandle call) {
    ++call->tries;
    client_->send(call->request,
                  [this, call](HttpReply reply) { receive(call, std::move(reply)); });
  }

  std::string describeReply(const Call& call, const HttpReply& reply) const {
    const std::string what = fmt::format("{} {}", call.request.method, origin_);
    if (reply.tooLong) return what + ": the reply is longer than MaxReplySize";
    if (reply.status == 0) return what + ": " + reply.error;
    const std::string said = printable(excerpt(trim(reply.body), 200));
    return fmt::format("{} gave {}{}{}", what, reply.status, said.empty() ? "" : ": ", said);
  }

  // Jitter keeps calls that failed together from coming back together.
  Duration pauseAfter(uint32_t tries, Duration asked) {
    const double share = std::uniform_real_distribution(0.5, 1.0)(random_);
    const double seconds = std::ldexp(toSeconds(backoff_) * share, std::min(tries - 1, 60U));
    return fromSeconds(std::min(std::max(seconds, toSeconds(asked)), toSeconds(maxBackoff_)));
  }

  void receive(CallHandle call, HttpReply reply) {
    if (context_->explaining()) context_->explain(describeReply(*call, reply));
    if (mayPass(reply) && call->tries < attempts_) {
      call->pause = context_->loop().timer([this, call] { send(call); });
      return call->pause->start(pauseAfter(call->tries, reply.retryAfter));
    }
    Escalation result = conclude(*call, std::move(reply));
    const Answer answer = std::move(call->answer);
    calls_.erase(call);
    answer(std::move(result));
  }

  Escalation conclude(const Call& call, HttpReply reply) const {
    if (reply.status / 100 == 2) {
      Message copy = call.input->message();
      copy.setProperty(Bytes::copy(statusField_), Value::integer(reply.status, Value::Kind::kInt));
      return withReply(std::move(copy), std::move(reply.body));
    }
    std::string reason = describeReply(call, reply);
    if (call.tries > 1) reason += fmt::format(" (tried {} times)", call.tries);
    return {mayPass(reply) ? Status::fail(std::move(reason)) : Status::reject(std::move(reason))};
  }

  Template url_;
  Method method_ = Method::kPost;
  NamedValues<Template> headers_;
  std::string statusField_ = "HTTPStatus";
  uint32_t attempts_ = 4;
  Duration backoff_ = std::chrono::milliseconds(500);
  Duration maxBackoff_ = std::chrono::seconds(30);
  std::string caFile_;
  std::string origin_;

  Context* context_ = nullptr;
  std::minstd_rand random_{std::random_device{}()};
  std::list<Call> calls_;
  std::optional<HttpClient> client_;
};

const ActionRegistration<HttpAction> kHttp("http");

}  // namespace
}  // namespace millrace
