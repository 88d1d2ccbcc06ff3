#include "deploy/http/client.h"
#include "deploy/kubernetes/kubernetes_scheduler.h"
#include "tests/cluster/kubernetes_cluster.h"
#include "tests/cluster/on_cluster.h"
#include "tests/cluster/shipped_app.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kImage = KubernetesCluster::kImage;

class Kubernetes : public OnCluster {
 protected:
  static KubernetesCluster& cluster() {
    static KubernetesCluster shared;
    return shared;
  }
  static const Target& verbs() { return cluster().target(); }
};

TEST_F(Kubernetes, RunsTheVerbsUnderLoadWithNoLossAndNoDuplicate) {
  verbs().run({"submit", writeTopology(folder_, "podded"), "--image", kImage});
  Load load("podded");
  load.awaitMore();
  cluster().kubectl({"annotate", "statefulset,configmap", "podded", "owner=payments"});
  verbs().run({"scale", "podded", "--workers", "3", "lines=8"});
  load.awaitMore();
  EXPECT_THAT(verbs().ofWorkers("podded", "links"), ElementsAre("2", "2", "2"));
  verbs().run({"scale", "podded", "--workers", "2", "lines=2"});
  load.awaitMore();
  const JsonView set = jsonOf(cluster().kubectl({"get", "statefulset/podded", "--output=json"}));
  EXPECT_EQ(set["spec"]["replicas"].number(), 2);
  EXPECT_EQ(set["metadata"]["annotations"]["owner"].text(), "payments");
  const JsonView container = set["spec"]["template"]["spec"]["containers"].items().at(0);
  for (const char* probe : {"readinessProbe", "livenessProbe"}) {
    const std::string url = verbs().ofWorkers("podded", "url").at(1);
    EXPECT_EQ(http::send({url + container[probe]["httpGet"]["path"].text()})->status, 200);
  }
  // Its query must get through the API server too.
  EXPECT_THAT(verbs().run({"tap", "podded", "lines.done", "--count", "1"}), HasSubstr("\"body\""));
  expectExactlyOnce(load, verbs(), "podded");

  verbs().run({"deactivate", "podded"});
  EXPECT_EQ(jsonOf(verbs().run({"list", "--json"})).items().at(0)["state"].text(), "deactivated");
  verbs().run({"activate", "podded"});
  verbs().run({"submit", writeTopology(folder_, "podded", "topology.worker.threads: 2")});
  EXPECT_EQ(verbs().status("podded")["revision"].number(), 2);

  verbs().run({"kill", "podded"});
  await("the objects to go", [] {
    return cluster().kubectl({"get", "statefulsets,pods,services,secrets,configmaps"}).empty();
  });
}

TEST_F(Kubernetes, ShipsFilesInTheSecret) {
  const ShippedApp app("carried", "first");
  for (const char* mark : {"first", "second"}) {
    app.setMark(mark);
    const Finished submitted = app.submit(verbs(), {"--image", kImage});
    EXPECT_EQ(submitted.status, 0) << submitted.err;
    app.awaitMark(mark);
  }
  verbs().run({"kill", "carried"});
}

TEST_F(Kubernetes, TheRecordIsChangedByCompareAndSwap) {
  expectOnlyTheFirstWriterWins(verbs(), writeTopology(folder_, "raced"), [] {
    return makeKubernetesScheduler({std::nullopt, std::nullopt}, {});
  });
}

TEST_F(Kubernetes, AManifestRunsAndANewOneReplacesIt) {
  const auto apply = [&](const std::string& workers) {
    cluster().kubectl({"apply", "--filename=-"},
                      outputOf(millraceCommand({"manifest", writeTopology(folder_, "applied"),
                                                "--image", kImage, "--workers", workers})));
    // In place of waiting for the kubelet's minute.
    cluster().kubectl({"annotate", "pods", "--all", "--overwrite", "workers=" + workers});
  };
  apply("1");
  Load load("applied");
  load.awaitMore();
  apply("2");
  await("two linked workers",
        [] { return verbs().ofWorkers("applied", "links") == Words{"1", "1"}; });
  load.awaitMore();
  EXPECT_EQ(load.finish().lostLines, 0);
  verbs().run({"kill", "applied"});
}

TEST_F(Kubernetes, ExplainsBadInputAndAPodThatDoesNotRun) {
  const std::string file = writeTopology(folder_, "pulled");
  cluster().kubectl({"create", "secret", "generic", "theirs", "--from-literal=password=x"});
  const struct {
    Words words;
    int status;
    std::string said;
  } cases[] = {
      {{"list", "--context", "absent"}, 1, "127.0.0.1:1"},
      {{"list", "--context", "stranger"}, 1, "logged in"},
      {{"list", "--namespace", "default"}, 1, "forbidden"},
      {{"submit", file}, 2, "give an --image"},
      {{"submit", file, "--image", kImage, "--name", "Big_One"}, 2, "small letters"},
      {{"submit", file, "--image", kImage, "--name", "theirs"}, 2, "in use by a Kubernetes Secret"},
      {{"kill", "theirs"}, 2, "no topology is called"},
      {{"submit", file, "--image", "absent", "--wait", "0"}, 1, "did not become ready"},
  };
  for (const auto& [words, status, said] : cases) {
    SCOPED_TRACE(testing::PrintToString(words));
    expectFailure(verbs().attempt(words), status, said);
  }
  expectFailure(verbs().attempt({"list"}, {"PATH=" + folder_.path()}), 1, "cannot run kubectl");
  await("the reason", [] {
    return verbs().ofWorkers("pulled", "trouble") == Words{"ErrImagePull: no such image"};
  });
  EXPECT_THAT(verbs().run({"submit", file, "--image", kImage}),
              HasSubstr("run millrace:test in place of absent"));
  // With no kubelet there is no log, but kubectl must take the call.
  verbs().run({"logs", "pulled"});
  verbs().run({"kill", "pulled"});
  cluster().kubectl({"delete", "secret", "theirs"});
}

}  // namespace
}  // namespace millrace::test
