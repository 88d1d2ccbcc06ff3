#include <algorithm>
#include <csignal>

#include "tests/watch/orders.h"
#include "topology/base/clock.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(AlertRules, FireOnTheirTroubleAndOnNothingElse) {
  const Finished tested =
      Process({"promtool", "test", "rules", projectFile("tests/watch/alerts_test.yml")}).wait();
  EXPECT_EQ(tested.status, 0) << tested.out << tested.err;
}

TEST_F(Orders, MetricsPassPromtoolAndHoldNothingFromAMessage) {
  startRun();
  send(orders("fine", 20) + orders("private", 3, "reject"));
  awaitTotal("dead_lettered", 3);
  const std::string metrics = request("/metrics").body;
  const Finished checked = Process({"promtool", "check", "metrics"}, {metrics}).wait();
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  EXPECT_THAT(metrics, Not(HasSubstr("private")));
  EXPECT_THAT(metrics,
              ContainsRegex(R"(rule_events_total\{[^}]*rule="order",event="hit"\} [1-9])"));
  const auto spoutIsConnected = [&](const std::string& value) {
    const std::string line =
        R"(broker_connected{topology="orders",component="in",worker="0"} )" + value;
    return eventually([&] { return request("/metrics").body.find(line) != std::string::npos; });
  };
  EXPECT_TRUE(spoutIsConnected("1"));
  broker.signal(SIGKILL);
  EXPECT_TRUE(spoutIsConnected("0"));
  EXPECT_EQ(request("/readyz").status, 503);
  EXPECT_EQ(request("/healthz").status, 200);
}

TEST_F(Orders, OnlyItsOwnPageWithTheTokenGetsDataOrChangesAnything) {
  startRun({"--workers", "1"});
  EXPECT_THAT(link, testing::StartsWith("http://127.0.0.1:"));
  EXPECT_THAT(server->err(), Not(HasSubstr(link.substr(link.find('=') + 1))));
  const struct {
    std::string method;
    std::string path;
    std::vector<std::string> headers;
    long status;
  } cases[] = {
      {"GET", "/", {}, 200},
      {"GET", "/", {"Host: localhost:8000"}, 200},
      {"GET", "/", {"Host: [::1]"}, 200},
      {"GET", "/nothing.js", {}, 404},
      {"GET", "/metrics", {"Host: other.example"}, 403},
      {"GET", "/metrics", {"Host: 127.0.0.1.other.example:80"}, 403},
      {"GET", "/api/topology", {}, 401},
      {"GET", "/api/status", {"Authorization: Bearer wrong"}, 401},
      {"GET", "/api/tap?component=in&rate=1", {}, 401},
      {"GET", "/api/tap?component=in&rate=nan", {bearer()}, 400},
      {"POST", "/api/deactivate", {}, 401},
      {"GET", "/api/deactivate", {bearer()}, 405},
      {"POST", "/api/deactivate", {bearer(), "Origin: http://other.example"}, 403},
      {"POST", "/api/deactivate", {bearer(), "Origin: null"}, 403},
      {"POST", "/api/scale?workers=many", {bearer()}, 400},
      {"POST", "/api/scale?workers=2", {bearer()}, 409},
      {"POST", "/api/scale?component=split&tasks=3", {bearer(), "Origin: " + address()}, 200},
  };
  for (const auto& [method, path, headers, expected] : cases) {
    EXPECT_EQ(request(path, headers, method).status, expected)
        << path << testing::PrintToString(headers);
  }
  send(orders("fine", 30));
  awaitTotal("accepted", 30);
  EXPECT_EQ(status()["state"].Scalar(), "running");
  EXPECT_EQ(status()["components"][1]["parallelism"].as<int>(), 3);
}

TEST_F(Orders, AnUnknownNameIsAWrongCallForEachVerb) {
  for (const char* verb : {"status", "top", "ui", "targets"}) {
    EXPECT_EQ(call({verb, "absent"}).status, 2) << verb;
  }
  EXPECT_EQ(call({"tap", "absent", "in"}).status, 2);
}

TEST_F(Orders, StatusGivesEachAttemptOfAFailureAndItsBodyOnlyOnRequest) {
  submit();
  send(orders("bad", 1, "fail fail"));
  awaitTotal("dead_lettered", 1);
  const YAML::Node cause = status()["failures"][0];
  EXPECT_EQ(cause["component"].Scalar(), "act");
  EXPECT_EQ(cause["count"].as<int>(), 2);
  for (const int index : {0, 1}) {
    const YAML::Node one = cause["recent"][index];
    EXPECT_EQ(one["message_id"].Scalar(), "bad0");
    EXPECT_EQ(one["attempt"].as<int>(), 2 - index);
    EXPECT_THAT(one["host"].Scalar(), HasSubstr(" worker "));
    EXPECT_FALSE(one["body"]);
  }
  const std::string body = "<order><item>bad0 fail fail </item></order>";
  EXPECT_EQ(status({"--bodies"})["failures"][0]["recent"][0]["body"].Scalar(), body);
  EXPECT_THAT(succeed({"status", name, "--failures", "--tasks"}),
              AllOf(ContainsRegex("bad0 +2 +act .* told to fail"),
                    ContainsRegex("\nact +0 +[01] +2 "), Not(HasSubstr(body))));
  EXPECT_THAT(succeed({"status", name, "--bodies"}), HasSubstr(body));
  const std::string target = YAML::Load(succeed({"targets", name}))[0]["targets"][0].Scalar();
  EXPECT_EQ("http://" + target, status()["workers"][0]["url"].Scalar());
}

TEST_F(Orders, TapSamplesWhatItsFilterLetsThroughAndChangesNoCount) {
  submit();
  Process rare(command({"tap", name, "split.done", "--filter", "body~rare", "--filter",
                        "JMSPriority=4", "--count", "2"}),
               options);
  const TimePoint began = Clock::now();
  Process slow(command({"tap", name, "in", "--rate", "2", "--count", "5"}), options);
  int sent = 0;
  ASSERT_TRUE(eventually([&] {
    send(orders("common", 49) + orders("rare\u009b", 1));
    sent += 50;
    return !rare.running() && !slow.running();
  }));
  // Only a floor: no load can make it quicker.
  EXPECT_GE(Clock::now() - began, std::chrono::seconds(1));
  EXPECT_EQ(std::ranges::count(slow.wait().out, '\n'), 5);
  const std::string lines = rare.wait().out;
  EXPECT_EQ(std::ranges::count(lines, '\n'), 2);
  EXPECT_THAT(lines, AllOf(HasSubstr(R"(rare\u009B0 ack)"), HasSubstr(R"("stream":"done")"),
                           Not(HasSubstr("common"))));
  awaitTotal("accepted", sent);
  EXPECT_EQ(depthOf("out"), sent);

  for (const auto& [words, complaint] : std::map<std::vector<std::string>, std::string>{
           {{"splat"}, "did you mean \"split\""},
           {{"split.dome"}, "did you mean \"done\""},
           {{"out"}, "tap act.default"},
           {{"in", "--filter", "rare"}, "expected NAME=VALUE"},
           {{"in", "--rate", "0"}, "the rate must be"}}) {
    std::vector<std::string> arguments{"tap", name};
    arguments.insert(arguments.end(), words.begin(), words.end());
    const Finished refused = call(arguments);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(complaint));
  }
}

TEST_F(Orders, TopNamesABoltThatWaitsForASlowCommandAndLeavesTheTerminalAsItWas) {
  const std::string file = folder.write("orders.yaml", R"(
spouts: [{id: in, type: jms, url: "${BROKER}", queue: in}]
bolts:
  - id: ask
    type: action
    Ruleset: [{Name: all, JMSPropertyGroup: [{JMSType: .}], ClassName: command,
               ActionArgument: {Command: [sleep, "1"], Concurrency: 1}}]
streams: [{from: in, to: ask}, {from: ask, stream: done, to: discard}]
)");
  name = "orders";
  succeed({"submit", file});
  send(orders("slow", 200));
  // util-linux's `script` gives it a terminal.
  const std::string pidFile = folder.path("pid");
  Process top({"script", "--quiet", "--return", "--command",
               "echo $$ >'" + pidFile + "'; exec '" + command({})[0] + "' top orders", "/dev/null"},
              options);
  ASSERT_TRUE(eventually([&] { return top.out().find("bottleneck: ask") != std::string::npos; }))
      << top.out();
  ::kill(std::stoi(folder.read("pid")), SIGINT);
  const Finished finished = top.wait();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, testing::EndsWith("\x1b[?25h\x1b[?1049l"));
}

TEST_F(Orders, RunLogsJsonWithRepeatsFoldedAndRecordsWhatItsSpoutCannotRead) {
  std::string lines = "{torn\n";
  for (int count = 0; count < 40; ++count) lines += "{\"body\": \"same\"}\n";
  folder.write("in.jsonl", lines);
  const std::string file = folder.write("logged.yaml", R"(
spouts: [{id: in, type: file, path: in.jsonl}]
bolts: [{id: say, type: log, level: warn}]
streams: [{from: in, to: say}]
)");
  const Finished run = call({"run", file, "--log-format", "json", "--http", "none"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, Not(HasSubstr("dashboard")));
  std::istringstream log(run.err);
  std::vector<int> counts;
  std::string last;
  for (std::string line; std::getline(log, line); last = line) {
    ASSERT_TRUE(line.starts_with("{\"") && line.ends_with('}')) << line;
    const YAML::Node entry = YAML::Load(line);
    if (entry["message"].as<std::string>("").find("same") == std::string::npos) continue;
    EXPECT_EQ(entry["level"].Scalar(), "warning");
    counts.push_back(entry["repeated"].as<int>(1));
  }
  EXPECT_THAT(counts, testing::ElementsAre(1, 1, 1, 1, 1, 35));
  EXPECT_EQ(YAML::Load(last)["failures"][0]["component"].Scalar(), "in");
  EXPECT_EQ(call({"run", file, "--log-format", "xml"}).status, 2);
  EXPECT_EQ(call({"run", file, "--http", "8080"}).status, 2);
}

}  // namespace
}  // namespace millrace::test
