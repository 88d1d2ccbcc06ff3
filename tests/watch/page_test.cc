#include <unistd.h>

#include <csignal>

#include "tests/watch/browser.h"
#include "tests/watch/orders.h"
#include "topology/base/escape.h"

// The dashboard in Chromium, beside what Prometheus, the verbs and the broker say.
namespace millrace::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Prometheus {
 public:
  // With the project's own settings, but for the address and the pace.
  explicit Prometheus(const std::string& ui) {
    YAML::Node settings = YAML::LoadFile(projectFile("deploy/prometheus/prometheus.yml"));
    settings["rule_files"][0] = projectFile("deploy/prometheus/alerts.yml");
    YAML::Node job = settings["scrape_configs"][0];
    job["scrape_interval"] = "1s";
    job["http_sd_configs"][0]["refresh_interval"] = "1s";
    job["http_sd_configs"][0]["url"] = ui + "/targets";
    process_.emplace(std::vector<std::string>{
        "prometheus", "--config.file=" + folder_.write("prometheus.yml", YAML::Dump(settings)),
        "--storage.tsdb.path=" + folder_.path("data"), "--web.listen-address=" + address_});
  }

  // The first value, or nothing.
  std::string ask(const std::string& query) const {
    std::string url = "http://" + address_ + "/api/v1/query?query=";
    appendUrlEscaped(url, query);
    const Result<http::Answer> answer = http::send({url});
    if (!answer || answer->status != 200) return {};
    const YAML::Node result = YAML::Load(answer->body)["data"]["result"];
    return result.size() > 0 ? result[0]["value"][1].Scalar() : "";
  }

  void expectTotal(const std::string& metric, int count) const {
    const std::string query = "sum(millrace_" + metric + ")";
    EXPECT_TRUE(eventually([&] { return ask(query) == std::to_string(count); }))
        << query << " is " << ask(query) << ", not " << count;
  }

  void expectDataFor(std::string query) const {
    for (const auto& [variable, value] :
         {std::pair<std::string, std::string>("$topology", "orders"),
          {"$__rate_interval", "1m"},
          {"$__range", "1m"}}) {
      for (size_t at = 0; (at = query.find(variable)) != std::string::npos;)
        query.replace(at, variable.size(), value);
    }
    EXPECT_TRUE(eventually([&] { return !ask(query).empty(); })) << query;
  }

 private:
  ScratchFolder folder_;
  std::string address_ = "127.0.0.1:" + std::to_string(freePort());
  std::optional<Process> process_;
};

class Page : public Orders {
 protected:
  static void SetUpTestSuite() { browser = std::make_unique<Browser>(); }
  static void TearDownTestSuite() { browser.reset(); }
  void TearDown() override {
    browser->open("about:blank");
    Orders::TearDown();
  }

  static inline std::unique_ptr<Browser> browser;
};

TEST_F(Page, AgreesWithStatusPrometheusAndTheBrokerToTheMessage) {
  submit();
  startUi();
  const Prometheus prometheus(address());
  send(orders("fine", 300) + orders("once", 7, "fail") + orders("twice", 5, "fail fail") +
       orders("refused", 4, "reject") + orders("held", 3, "hold hold") +
       message("torn", "<order><item>"));
  browser->open(link);
  awaitTotal("dead_lettered", 13);
  awaitTotal("accepted", 307);
  // The totals must outlive the worker and the tasks that counted them.
  succeed({"scale", name, "split=3", "--workers", "1"});
  send(orders("later", 100));
  awaitTotal("accepted", 407);

  const YAML::Node totals = status()["totals"];
  for (const auto& [total, count] : std::map<std::string, int>{{"received", 420},
                                                               {"accepted", 407},
                                                               {"dead_lettered", 13},
                                                               {"given_back", 0},
                                                               {"retried", 15},
                                                               {"pending", 0}}) {
    EXPECT_EQ(totals[total].as<int>(), count) << total;
    prometheus.expectTotal("messages_" + total + (total == "pending" ? "" : "_total"), count);
    browser->expectToShow("#" + total, std::to_string(count));
    EXPECT_EQ(browser->text("#" + total), std::to_string(count));
  }
  for (const auto& [total, count] : {std::pair("failed", 22), {"timed_out", 6}}) {
    EXPECT_EQ(totals[total].as<int>(), count) << total;
    prometheus.expectTotal(fmt::format("attempts_{}_total", total), count);
  }
  prometheus.expectTotal("tuples_timed_out_total{component='act'}", 6);
  prometheus.expectTotal("tuples_emitted_total{component='act'}", 407);
  prometheus.expectTotal("tuples_rejected_total{component='split'}", 1);
  EXPECT_EQ(status()["components"][1]["rejected"].as<int>(), 1);
  browser->expectToShow(".node[data-id=split]", "1 failed");
  browser->expectToShow("#failures", "act: timed out");
  EXPECT_EQ(depthOf("out"), 407);
  EXPECT_EQ(depthOf("in.dead"), 13);
  EXPECT_EQ(depthOf("in"), 0);

  const YAML::Node panels = YAML::LoadFile(projectFile("deploy/grafana/millrace.json"))["panels"];
  ASSERT_GT(panels.size(), 0);
  for (const YAML::Node& panel : panels) {
    for (const YAML::Node& target : panel["targets"])
      prometheus.expectDataFor(target["expr"].Scalar());
  }
}

TEST_F(Page, AndTopNameASlowBoltAndAMalformedMessage) {
  startRun();
  browser->open(link);
  browser->expectToShow("#failures", "No message has failed");
  EXPECT_THAT(succeed({"top", name}), Not(HasSubstr("bottleneck")));
  const std::string id = "<img src=x onerror=document.title=1>\x1b[2J";
  send(message(id, "<order><b>secret</order>"));
  awaitTotal("dead_lettered", 1);
  send(orders("slow", 6000, "slow"));

  std::string top;
  EXPECT_TRUE(eventually([&] {
    return (top = succeed({"top", name})).find("bottleneck: act (busy") != std::string::npos;
  })) << top;
  EXPECT_THAT(top,
              ContainsRegex(
                  R"(1 +split +order +<img src=x onerror=document.title=1>\\x1b\[2J +.*mismatch)"));
  EXPECT_THAT(top, Not(HasSubstr("\x1b")));

  browser->expectToShow("#notices", "The bottleneck is act");
  EXPECT_THAT(browser->text(".node.bottleneck"), testing::StartsWith("act"));
  EXPECT_THAT(browser->text("#graph"), ContainsRegex("[1-9][0-9.]*/s\ndone"));
  EXPECT_THAT(browser->text("#failures"),
              ContainsRegex("split › order: .*mismatch.*<img src=x .*attempt 1 · .* worker [01]"));
  EXPECT_EQ(browser->evaluate("document.querySelectorAll('main img').length"), "0");
  EXPECT_EQ(browser->evaluate("Chart.getChart('acks').data.datasets[0].data.some(at => at.y > 0)"),
            "true");
  EXPECT_EQ(
      browser->evaluate(
          "performance.getEntriesByType('resource').every(got => got.name.startsWith(origin))"),
      "true");

  EXPECT_THAT(browser->evaluate("document.body.textContent"), Not(HasSubstr("secret")));
  browser->click("#bodies");
  browser->expectToShow("#failures", "<order><b>secret</order>");
  browser->type("#search", "no such id");
  browser->expectToShow("#failures", "No recent failure matches");

  browser->click("#toggle");
  browser->expectToShow("#state", "deactivated");
  server->signal(SIGKILL);
  browser->expectToShow("#notices", "These figures are old");
}

TEST_F(Page, AsksForTheTokenAndIsSteeredFromTheKeyboard) {
  startUi();
  browser->open(address());
  browser->expectToShow("#unlock", "needs its token");
  browser->type("#token", link.substr(link.find('=') + 1) + Browser::kEnter);
  browser->expectToShow("#empty", "No topology is running");
  submit();
  browser->expectToShow("#state", "running");

  browser->evaluate("document.querySelector('.node[data-id=split]').focus()");
  browser->press(Browser::kEnter);
  browser->evaluate("document.activeElement.value = ''");
  browser->press(std::string("999999") + Browser::kEnter);
  browser->expectToShow("#scaling-error", "split can have from 1 to");
  browser->evaluate("document.activeElement.value = ''");
  browser->press(std::string("5") + Browser::kEnter);
  browser->expectToShow(".node[data-id=split]", "5 tasks");
  EXPECT_EQ(status()["components"][1]["parallelism"].as<int>(), 5);
  browser->expectToShow("body:not(:has(dialog[open])) #toggle", "Deactivate");

  for (const char* state : {"deactivated", "running"}) {
    browser->type("#toggle", Browser::kEnter);
    browser->expectToShow("header:not(:has([aria-disabled])) #state", state);
    EXPECT_EQ(status()["state"].Scalar(), state);
  }

  const std::string background = "getComputedStyle(document.body).backgroundColor";
  const std::string before = browser->evaluate(background);
  browser->type("#theme", Browser::kEnter);
  EXPECT_NE(browser->evaluate(background), before);

  // The workers' process group is their supervisor's.
  ::kill(::getpgid(status()["workers"][0]["pid"].as<pid_t>()), SIGKILL);
  browser->expectToShow("#notices", "Worker 1 is unreachable");
  browser->expectToShow("#graph", "No worker is answering");
}

}  // namespace
}  // namespace millrace::test
