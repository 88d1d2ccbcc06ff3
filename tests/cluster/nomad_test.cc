#include <fmt/core.h>

#include <random>
#include <set>

#include "deploy/nomad/nomad_scheduler.h"
#include "tests/cluster/on_cluster.h"
#include "tests/cluster/shipped_app.h"
#include "tests/cluster_rig/nomad_cluster.h"
#include "topology/base/text.h"
#include "topology/config/document.h"

namespace millrace::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kThreeWorkers = "topology.workers: 3, topology.peer.timeout.secs: 3";

class Nomad : public OnCluster {
 protected:
  static NomadCluster& cluster() {
    static NomadCluster shared;
    return shared;
  }
  static const Target& verbs() { return cluster().target(); }

  std::string submit(const std::string& name, const std::string& config = "topology.workers: 1",
                     int tasks = 1) {
    name_ = name;
    return verbs().run(cluster().submission(writeTopology(folder_, name, config, tasks)));
  }
  void awaitRunning() {
    await("all workers", [&] { return verbs().status(name_)["state"].text() == "running"; });
  }
  size_t hostCount() {
    const Words hosts = verbs().ofWorkers(name_, "host");
    return std::set(hosts.begin(), hosts.end()).size();
  }
  void TearDown() override {
    if (name_.empty()) return;
    if (HasFailure()) {
      fmt::print("{}{}", verbs().attempt({"status", name_}).out,
                 verbs().attempt({"logs", name_}).out);
    }
    verbs().attempt({"kill", name_, "--wait", "5"});
  }

  std::string name_;
};

TEST_F(Nomad, ScalesUnderLoadWithNoLossAndNoDuplicate) {
  EXPECT_THAT(submit("Scaled_1"), HasSubstr("Scaled_1 is ready"));
  Load load(name_);
  load.awaitMore();
  const std::string first = verbs().ofWorkers(name_, "pid").at(0);

  verbs().run({"scale", name_, "--workers", "3"});
  load.awaitMore();
  EXPECT_EQ(hostCount(), 3);
  verbs().run({"scale", name_, "lines=8"});
  load.awaitMore();
  EXPECT_EQ(componentOf(verbs().status(name_), "lines")["open_tasks"].number(), 8);
  EXPECT_THAT(verbs().ofWorkers(name_, "links"), ElementsAre("2", "2", "2"));
  verbs().run({"scale", name_, "--workers", "2"});
  load.awaitMore();
  verbs().run({"scale", name_, "lines=2"});
  load.awaitMore();

  EXPECT_THAT(verbs().ofWorkers(name_, "pid"), ElementsAre(first, testing::_));
  expectExactlyOnce(load, verbs(), name_);
  // The worker that went had done some of this.
  const auto messages = static_cast<int64_t>(load.finish().messages);
  EXPECT_TRUE(eventually([&] {
    return componentOf(verbs().status(name_), "lines")["executed"].number() == messages;
  }));
}

TEST_F(Nomad, LosesNothingWhenWorkersAreKilled) {
  submit("killed", kThreeWorkers, 3);
  Load load(name_);
  for (const size_t worker : {1, 0}) {
    load.awaitMore();
    const std::string before = verbs().ofWorkers(name_, "pid").at(worker);
    cluster().killWorker(name_, worker);
    load.awaitCatchingUp();
    awaitRunning();
    EXPECT_NE(verbs().ofWorkers(name_, "pid").at(worker), before);
  }
  load.awaitMore();
  EXPECT_EQ(load.finish().lostLines, 0);
}

TEST_F(Nomad, LosesNothingInAPartitionOrWithTheSpoutsHost) {
  submit("parted", kThreeWorkers, 3);
  Load load(name_);
  load.awaitMore();
  const Host& parted = cluster().hostOf(name_, 2);
  parted.setConnected(false);
  load.awaitMore();
  load.awaitCatchingUp();
  awaitRunning();
  EXPECT_NE(&cluster().hostOf(name_, 2), &parted);
  // Two processes are now worker 2, until Nomad stops the old one.
  parted.setConnected(true);
  cluster().replenish();
  load.awaitCatchingUp();
  awaitRunning();

  // What the broker has given to this host comes back only when it misses the heartbeats.
  cluster().vanish(cluster().hostOf(name_, 0));
  cluster().replenish();
  awaitRunning();
  load.awaitMore();
  EXPECT_EQ(load.finish().lostLines, 0);
}

TEST_F(Nomad, UpdatesPausesLogsAndKills) {
  submit("updated", "topology.workers: 2", 2);
  Load load(name_);
  load.awaitMore();
  Process follower(verbs().command({"logs", name_, "--follow"}),
                   {.environment = verbs().environment});
  EXPECT_THAT(submit(name_, "topology.workers: 2", 2), HasSubstr("is unchanged"));

  // A setting restarts the workers where they are. More threads need a new job.
  EXPECT_THAT(submit(name_, "topology.workers: 2, topology.max.spout.pending: 50", 2),
              HasSubstr("change setting topology.max.spout.pending"));
  load.awaitMore();
  EXPECT_THAT(verbs().run({"logs", name_}), HasSubstr("starting revision 2 of updated"));
  EXPECT_TRUE(eventually([&] { return follower.out().find("revision 2") != std::string::npos; }));
  const std::string threaded =
      writeTopology(folder_, name_, "topology.workers: 2, topology.worker.threads: 2", 4);
  EXPECT_THAT(verbs().run({"submit", threaded, "--memory", "300", "--dry-run"}),
              HasSubstr("give each worker 300 MB"));
  EXPECT_EQ(verbs().status(name_)["revision"].number(), 2);
  verbs().run({"submit", threaded, "--memory", "300"});
  load.awaitMore();
  EXPECT_EQ(verbs().status(name_)["revision"].number(), 3);
  EXPECT_THAT(cluster().call("job/updated"), HasSubstr(R"("MemoryMB":300)"));

  verbs().run({"deactivate", name_});
  EXPECT_EQ(jsonOf(verbs().run({"list", "--json"})).items().at(0)["state"].text(), "deactivated");
  verbs().run({"activate", name_});
  const std::string lastLines = verbs().run({"logs", name_, "--lines", "1"});
  EXPECT_EQ(std::ranges::count(lastLines, '\n'), 2) << lastLines;
  const Load::Outcome outcome = load.finish();
  EXPECT_EQ(outcome.lostLines, 0);
  EXPECT_EQ(outcome.duplicates, 0);

  const Words urls = verbs().ofWorkers(name_, "url");
  verbs().run({"kill", std::exchange(name_, {})});
  for (const std::string& url : urls) EXPECT_FALSE(http::send({url + "/healthz"})) << url;
  EXPECT_EQ(verbs().run({"list", "--json"}), "[]\n");
  EXPECT_THAT(cluster().call("vars"), Not(HasSubstr("updated")));
  EXPECT_EQ(follower.wait().status, 0);
}

// Letters that hardly compress.
std::string noise(size_t size) {
  std::mt19937 random(size);
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
  return text;
}

TEST_F(Nomad, BadInputLeavesWhatRunsAsItWas) {
  submit("steady");
  const std::string file = folder_.path("steady.yaml");
  const std::string text = folder_.read("steady.yaml");
  const Words pids = verbs().ofWorkers(name_, "pid");
  cluster().call("jobs", R"({"Job": {"ID": "theirs", "TaskGroups": [{"Name": "g", "Count": 0,
      "Tasks": [{"Name": "t", "Driver": "raw_exec", "Config": {"command": "true"}}]}]}})");
  cluster().call("var/nomad/jobs/hers", R"({"Items": {"password": "x"}})");
  const std::string stranger = "NOMAD_TOKEN=00000000-0000-0000-0000-000000000000";
  const std::string cannotSubmit = "NOMAD_TOKEN=" + cluster().tokenFor("weak", R"(
      capabilities = ["list-jobs", "read-job"]
      variables {
        path "*" { capabilities = ["read", "write"] }
      })");
  const std::string changed = writeTopology(folder_, name_, "topology.max.spout.pending: 5");
  const std::string huge = folder_.write("huge.yaml", text + "# " + noise(300'000));
  const struct {
    Words words;
    Words environment;
    int status;
    std::string said;
  } cases[] = {
      {{"list", "--nomad", "http://127.0.0.1:1"},
       {},
       1,
       "cannot reach Nomad at http://127.0.0.1:1"},
      {{"list", "--nomad", "nomad:4646"}, {}, 2, "--nomad must be a URL"},
      {{"list", "--nomad", cluster().address() + "/elsewhere"}, {}, 1, "Nomad at http://"},
      {{"list", "--local", "--kubernetes"}, {}, 2, "only one of"},
      {{"list"}, {"NOMAD_TOKEN="}, 1, "set NOMAD_TOKEN"},
      {{"kill", name_}, {stranger}, 1, "check NOMAD_TOKEN"},
      {{"scale", name_, "--workers", "2"}, {cannotSubmit}, 1, "check NOMAD_TOKEN"},
      {{"submit", changed}, {cannotSubmit}, 1, "check NOMAD_TOKEN"},
      {{"status", name_}, {"NOMAD_NAMESPACE=other"}, 1, "check NOMAD_TOKEN"},
      {{"status", name_, "--local"}, {"MILLRACE_HOME=" + folder_.path()}, 2, "none has been"},
      {{"status", "stedy"}, {}, 2, "did you mean \"steady\"?"},
      {{"scale", name_, "line=2"}, {}, 2, "did you mean \"lines\"?"},
      {{"submit", file, "--name", "theirs"}, {}, 2, "in use by a Nomad job"},
      {{"submit", file, "--name", "hers"}, {}, 2, "in use by a Nomad variable"},
      {{"kill", "theirs"}, {}, 2, "no topology is called"},
      {{"submit", file, "--image", "x"}, {}, 2, "--kubernetes"},
      {{"submit", changed, "--memory", "1"}, {}, 1, "MemoryMB"},
      {{"submit", huge}, {}, 2, "Nomad has room for 135 KB"},
  };
  for (const auto& [words, environment, status, said] : cases) {
    SCOPED_TRACE(testing::PrintToString(words));
    expectFailure(verbs().attempt(words, environment), status, said);
  }
  const JsonView status = verbs().status(name_);
  EXPECT_EQ(status["state"].text(), "running");
  EXPECT_EQ(status["revision"].number(), 1);
  EXPECT_EQ(status["epoch"].number(), 0);
  EXPECT_EQ(verbs().ofWorkers(name_, "pid"), pids);
  EXPECT_EQ(jsonOf(cluster().call("job/theirs"))["Version"].number(), 0);
  EXPECT_EQ(jsonOf(cluster().call("var/nomad/jobs/hers"))["Items"]["password"].text(), "x");
  EXPECT_EQ(jsonOf(verbs().run({"list", "--json"})).items().size(), 1);

  // A file that is far larger than a variable fits, if it compresses as definitions do.
  verbs().run({"submit", folder_.write("long.yaml", text + std::string(500'000, '#'))});
}

TEST_F(Nomad, ShipsFilesAndSpreadsLargeOnesOverThreeVariables) {
  const ShippedApp app(name_ = "shipped", "first");
  const auto submitApp = [&](Words options = {}) {
    options.insert(options.end(), {"--program", millraceCommand({}).front()});
    const Finished finished = app.submit(verbs(), options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  };
  const auto variableCount = [] {
    return jsonOf(cluster().call("vars?prefix=nomad/jobs/shipped")).items().size();
  };
  submitApp();
  app.awaitMark("first");

  app.setMark("second");
  app.addData(noise(200'000));
  EXPECT_THAT(submitApp({"--dry-run"}), testing::ContainsRegex("change file .*/data/mark"));
  submitApp();
  app.awaitMark("second");
  EXPECT_EQ(variableCount(), 3);
  verbs().run({"scale", name_, "--workers", "3"});
  EXPECT_THAT(submitApp(), HasSubstr("is unchanged"));

  // As if a submit had been stopped between two variables.
  cluster().call("var/nomad/jobs/shipped/workers", R"({"Items": {"annex": "AAAA"}})");
  app.setMark("third");
  EXPECT_THAT(submitApp(), HasSubstr("finish an earlier update"));
  app.awaitMark("third");

  verbs().run({"kill", std::exchange(name_, {})});
  EXPECT_EQ(variableCount(), 0);
}

TEST_F(Nomad, TakesUpWhatRelease01Submitted) {
  const auto fixture = [](const std::string& name) {
    return Document::read(projectFile("tests/stored/0.1.0/" + name))->text;
  };
  std::string job = fixture("nomad_job.json");
  const std::string command = R"("command": "millrace")";
  job.replace(job.find(command), command.size(),
              R"("command": )" + jsonText(millraceCommand({}).front()));
  cluster().call("var/nomad/jobs/orders", fixture("nomad_variable.json"));
  cluster().call("jobs", job);
  name_ = "orders";
  // Its broker is not there.
  await("the workers",
        [&] { return verbs().ofWorkers(name_, "state") == Words{"waiting", "ready"}; });
  const Words pids = verbs().ofWorkers(name_, "pid");
  verbs().run({"scale", name_, "items=4"});
  EXPECT_EQ(componentOf(verbs().status(name_), "items")["parallelism"].number(), 4);
  EXPECT_EQ(verbs().ofWorkers(name_, "pid"), pids);

  // Its job knows of no annex.
  const ShippedApp app(name_, "annexed");
  app.addData(noise(100'000));
  const Finished updated = app.submit(verbs(), {"--program", millraceCommand({}).front()});
  EXPECT_EQ(updated.status, 0) << updated.err;
  app.awaitMark("annexed");
}

TEST_F(Nomad, TheRecordIsChangedByCompareAndSwap) {
  expectOnlyTheFirstWriterWins(verbs(), writeTopology(folder_, "raced"),
                               [] { return makeNomadScheduler({cluster().address(), {}}, {}); });
}

TEST_F(Nomad, SaysWhyAWorkerDoesNotRun) {
  const std::string file = writeTopology(folder_, name_ = "stuck");
  const auto awaitTrouble = [&](const std::string& words) {
    await(words, [&] {
      return verbs().ofWorkers(name_, "trouble").at(0).find(words) != std::string::npos;
    });
  };
  expectFailure(verbs().attempt({"submit", file, "--memory", "99999", "--wait", "0"}), 1,
                "did not become ready");
  awaitTrouble("Nomad has no host for it: 3 with too little memory");
  verbs().attempt({"submit", file, "--memory", "99", "--program", "/absent", "--wait", "0"});
  awaitTrouble("--program gives the path");
  verbs().run(cluster().submission(file));
  EXPECT_THAT(verbs().ofWorkers(name_, "state"), Each("ready"));
}

TEST_F(Nomad, UsesNomadsVariablesForTls) {
  const NomadAgent server(fmt::format(R"(server {{ enabled = true, bootstrap_expect = 1 }}
      tls {{ http = true, verify_https_client = true
             ca_file = "{}", cert_file = "{}", key_file = "{}" }})",
                                      certificateFile("ca.pem"), certificateFile("server.pem"),
                                      certificateFile("server.key")));
  const Target target{{"--nomad", fmt::format("https://{}:4646", server.host().address())}};
  const Words all{"NOMAD_CACERT=" + certificateFile("ca.pem"), "NOMAD_TLS_SERVER_NAME=localhost",
                  "NOMAD_CLIENT_CERT=" + certificateFile("app.pem"),
                  "NOMAD_CLIENT_KEY=" + certificateFile("app.key")};
  // Being asked for a token shows that TLS has worked.
  await("Nomad's answer", [&] {
    return target.attempt({"list"}, all).err.find("set NOMAD_TOKEN") != std::string::npos;
  });
  for (size_t left = 0; left < all.size(); ++left) {
    Words others = all;
    others.erase(others.begin() + static_cast<ptrdiff_t>(left));
    expectFailure(target.attempt({"list"}, others), 1, "cannot reach Nomad");
  }
  expectFailure(target.attempt({"list"}, {"NOMAD_SKIP_VERIFY=true", all[2], all[3]}), 1,
                "set NOMAD_TOKEN");
}

}  // namespace
}  // namespace millrace::test
