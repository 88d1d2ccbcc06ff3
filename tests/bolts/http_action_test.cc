#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "tests/support/bolt_harness.h"
#include "tests/support/process.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// libevent's HTTP server on loopback. It gives its replies in turn, and the last from then on.
class Server {
 public:
  struct Request {
    evhttp_cmd_type method;
    std::string uri;
    std::map<std::string, std::string> headers;
    std::string body;
  };
  struct Reply {
    // 0 never answers.
    int status = 200;
    std::string body;
    std::string retryAfter;
  };

  // It answers only once `together` requests are waiting.
  explicit Server(std::vector<Reply> replies, size_t together = 1)
      : replies_(std::move(replies)), together_(together) {
    ::setenv("no_proxy", "127.0.0.1", 1);
    sockaddr_in address{};
    socklen_t size = sizeof address;
    ::getsockname(evhttp_bound_socket_get_fd(evhttp_bind_socket_with_handle(http_, "127.0.0.1", 0)),
                  reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
    evhttp_set_gencb(
        http_,
        [](evhttp_request* request, void* self) { static_cast<Server*>(self)->take(request); },
        this);
    thread_ = std::thread([this] {
      constexpr timeval kTurn{0, 10'000};
      while (!stopping_) {
        event_base_loopexit(base_, &kTurn);
        event_base_dispatch(base_);
      }
    });
  }
  ~Server() {
    stopping_ = true;
    thread_.join();
    evhttp_free(http_);
    event_base_free(base_);
  }

  std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }
  std::vector<Request> requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  void take(evhttp_request* request) {
    const std::lock_guard lock(mutex_);
    Request& seen = requests_.emplace_back(
        Request{evhttp_request_get_command(request), evhttp_request_get_uri(request)});
    for (const evkeyval* header = evhttp_request_get_input_headers(request)->tqh_first;
         header != nullptr; header = header->next.tqe_next) {
      seen.headers[header->key] = header->value;
    }
    evbuffer* body = evhttp_request_get_input_buffer(request);
    seen.body.resize(evbuffer_get_length(body));
    evbuffer_remove(body, seen.body.data(), seen.body.size());
    const Reply& reply = replies_[std::min(requests_.size(), replies_.size()) - 1];
    if (reply.status != 0) waiting_.push_back(request);
    if (waiting_.size() < together_) return;
    for (evhttp_request* each : std::exchange(waiting_, {})) {
      evkeyvalq* headers = evhttp_request_get_output_headers(each);
      evhttp_add_header(headers, "Location", "/elsewhere");
      if (!reply.retryAfter.empty()) {
        evhttp_add_header(headers, "Retry-After", reply.retryAfter.c_str());
      }
      evbuffer_add(evhttp_request_get_output_buffer(each), reply.body.data(), reply.body.size());
      evhttp_send_reply(each, reply.status, "Status", nullptr);
    }
  }

  std::vector<Reply> replies_;
  size_t together_;
  event_base* base_ = event_base_new();
  evhttp* http_ = evhttp_new(base_);
  int port_ = 0;
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::vector<evhttp_request*> waiting_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

std::string rulesets(std::string_view url, std::string_view keys = "") {
  return fmt::format(
      "Ruleset: [{{Name: r, ClassName: http, ActionArgument: {{URL: '{}', Backoff: 1ms, {}}}}}]",
      url, keys);
}

std::string calling(std::string_view url, std::string_view keys = "") {
  return "type: action\n" + rulesets(url, keys);
}

std::string failureOf(const std::string& definition, std::string_view input = "{}") {
  const FeedResult result = BoltHarness(definition).feedJsonLine(input);
  EXPECT_THAT(result.streams(), ElementsAre("failure"));
  return result.outputs.at(0).message.headers().failure.str();
}

TEST(HttpAction, PostsTheBodyAndEscalatesTheReply) {
  Server server({{201, "made"}});
  const std::string body = "<order>" + std::string(3 << 20, 'x') + "</order>";
  const FeedResult result = BoltHarness(calling(server.url() + "/orders")).feedText(body);
  EXPECT_TRUE(result.bodies("bypass") == std::vector{body});
  EXPECT_THAT(result.bodies("done"), ElementsAre("made"));
  EXPECT_EQ(result.on("done").at(0).property("HTTPStatus")->asInteger(), 201);
  const Server::Request request = server.requests().at(0);
  EXPECT_EQ(request.method, EVHTTP_REQ_POST);
  EXPECT_EQ(request.headers.at("Content-Type"), "application/xml; charset=utf-8");
  EXPECT_TRUE(request.body == body);
}

TEST(HttpAction, ValuesStayTextInTheUrlHeadersAndBody) {
  Server server({{200, "yes\n"}});
  const std::string definition = calling(
      server.url() + "/a/##v##?q=##v##",
      R"(Method: put, Headers: {X-Value: '##v##'}, Body: '{"v":"##v##"}', ReplyField: said)");
  const FeedResult result =
      BoltHarness(definition).feedJsonLine(R"({"properties":{"v":"x/?&\""},"body":"kept"})");
  EXPECT_THAT(result.bodies("done"), ElementsAre("kept"));
  EXPECT_EQ(result.on("done").at(0).property("said")->asBytes().view(), "yes");
  const Server::Request request = server.requests().at(0);
  EXPECT_EQ(request.method, EVHTTP_REQ_PUT);
  EXPECT_EQ(request.uri, "/a/x%2F%3F%26%22?q=x%2F%3F%26%22");
  EXPECT_EQ(request.headers.at("X-Value"), "x/?&\"");
  EXPECT_EQ(request.headers.at("Content-Type"), "application/json");
  EXPECT_EQ(request.body, R"({"v":"x/?&\""})");

  EXPECT_THAT(failureOf(definition, R"({"properties":{"v":"a\r\nX-Other: b"}})"),
              HasSubstr("X-Value has a line break"));
  EXPECT_THAT(failureOf(definition, R"({"properties":{"v":".."}})"), HasSubstr("change the path"));
  EXPECT_EQ(server.requests().size(), 1);
}

TEST(HttpAction, GetSendsNoBodyAndABinaryReplyGivesBytes) {
  Server server({{200, "\xFF"}});
  const FeedResult result = BoltHarness(calling(server.url(), "Method: GET")).feedText("unsent");
  EXPECT_EQ(result.on("done").at(0).type(), BodyType::kBytes);
  EXPECT_EQ(server.requests().at(0).method, EVHTTP_REQ_GET);
  EXPECT_EQ(server.requests().at(0).body, "");
}

TEST(HttpAction, RetriesWhatMayPassUnderOneKey) {
  Server server({{503}, {429, "", "1"}, {200, "at last"}});
  BoltHarness bolt(calling(server.url()));
  const auto began = std::chrono::steady_clock::now();
  const FeedResult result = bolt.feedText("x");
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::milliseconds(990));
  EXPECT_THAT(result.bodies("done"), ElementsAre("at last"));
  EXPECT_THAT(result.explanation, testing::Contains(HasSubstr("gave 503")));
  bolt.feedText("another");
  const std::vector<Server::Request> seen = server.requests();
  ASSERT_EQ(seen.size(), 4);
  EXPECT_EQ(seen[2].body, "x");
  EXPECT_EQ(seen[2].headers.at("Idempotency-Key"), seen[0].headers.at("Idempotency-Key"));
  EXPECT_NE(seen[3].headers.at("Idempotency-Key"), seen[0].headers.at("Idempotency-Key"));
}

TEST(HttpAction, SaysWhyItGaveUp) {
  const struct {
    Server::Reply reply;
    std::string_view keys;
    std::string_view why;
    size_t requests;
  } cases[] = {
      {{500, "broken"}, "Attempts: 3", "gave 500: broken (tried 3 times)", 3},
      {{429, "", "3600"}, "Attempts: 2, MaxBackoff: 5ms", "gave 429", 2},
      {{404, "no such order"}, "", "gave 404: no such order", 1},
      {{302}, "", "gave 302", 1},
      {{200, "12345"}, "MaxReplySize: 4", "longer than MaxReplySize", 1},
  };
  for (const auto& [reply, keys, why, requests] : cases) {
    Server server({reply});
    EXPECT_THAT(failureOf(calling(server.url() + "/path?token=secret", keys)),
                AllOf(HasSubstr(server.url()), HasSubstr(why), Not(HasSubstr("secret"))));
    EXPECT_EQ(server.requests().size(), requests) << why;
  }
  const Server silent({Server::Reply{.status = 0}});
  EXPECT_THAT(failureOf(calling(silent.url(), "Timeout: 50ms, Attempts: 2")),
              AllOf(testing::ContainsRegex("time(d )?out"), HasSubstr("tried 2 times")));
  EXPECT_THAT(failureOf(calling(fmt::format("http://user:secret@127.0.0.1:{}", freePort()))),
              AllOf(HasSubstr("connect"), HasSubstr("tried 4 times"), Not(HasSubstr("secret"))));
}

// A loop that waited for each reply would never send the eighth request.
TEST(HttpAction, HasManyCallsUnderWayAtOnce) {
  Server server({{200, "ok"}}, 8);
  const ScratchFolder folder;
  const std::string file =
      folder.write("calls.yaml", fmt::format(R"(
name: calls
spouts: [{{id: in, type: file, path: stdin, format: lines, deadLetter: dead}}]
bolts: [{{id: call, type: action, {}}}, {{id: out, type: file, path: out, format: lines}}]
streams: [{{from: in, to: call}}, {{from: call, stream: done, to: out}}])",
                                             rulesets(server.url(), "Concurrency: 8")));
  std::string input;
  std::string expected;
  for (int i = 0; i < 40; ++i) {
    input += "x\n";
    expected += "ok\n";
  }
  EXPECT_EQ(runMillrace({"run", file}, {.input = input}).status, 0);
  EXPECT_EQ(folder.read("out"), expected);
  EXPECT_EQ(server.requests().size(), 40);
}

TEST(HttpAction, ChecksTheServersCertificate) {
  ::setenv("no_proxy", "127.0.0.1", 1);
  const ScratchFolder folder;
  const auto outcome = [&](const std::string& certifiedAddress, bool trusted) {
    const std::string certificate = folder.path("certificate.pem");
    const std::string key = folder.path("key.pem");
    Process({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
             "-addext", "subjectAltName=IP:" + certifiedAddress, "-keyout", key, "-out",
             certificate})
        .wait();
    const int port = freePort();
    const std::string address = fmt::format("127.0.0.1:{}", port);
    const Process server(
        {"openssl", "s_server", "-www", "-accept", address, "-cert", certificate, "-key", key});
    EXPECT_TRUE(eventually([&] { return acceptsConnections(port); }));
    BoltHarness bolt(calling("https://" + address, "Method: GET, Attempts: 1, " +
                                                       (trusted ? "CAFile: " + certificate : "")));
    const Output last = bolt.feedText("").outputs.back();
    return last.stream + " " + last.message.headers().failure.str();
  };
  EXPECT_EQ(outcome("127.0.0.1", true), "done ");
  EXPECT_THAT(outcome("127.0.0.1", false), HasSubstr("certificate"));
  EXPECT_THAT(outcome("127.0.0.2", true), HasSubstr("name"));
}

TEST(HttpAction, MistakesAreNamedAtLoad) {
  const std::pair<std::string, std::string_view> cases[] = {
      {calling("example.test/path"), "https://host/path"},
      {calling("file:///tmp/x"), "not http or https"},
      {calling("http://##host##/path"), "can't choose the host"},
      {calling("http://example.test##rest##"), "can't choose the host"},
      {calling("http://example.test", "Headers: {'a b': c}"), "header's name"},
      {calling("http://example.test", "Method: PSOT"), "did you mean \"POST\""},
      {calling("http://example.test", "Concurrency: 0"), "1 or more"},
  };
  for (const auto& [definition, problem] : cases) {
    EXPECT_THAT(problemsOf(definition), HasSubstr(problem)) << definition;
  }
}

}  // namespace
}  // namespace millrace::test
