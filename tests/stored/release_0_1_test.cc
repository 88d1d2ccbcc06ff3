#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include "deploy/bundle.h"
#include "deploy/cluster/json_view.h"
#include "deploy/cluster/stored_form.h"
#include "deploy/node/node_folder.h"
#include "tests/support/process.h"
#include "topology/config/document.h"

// What release 0.1.0 stored must open, whole, in every later one.
namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string fixture(const std::string& name) {
  return Document::read(projectFile("tests/stored/0.1.0/" + name))->text;
}

void expectTheOrdersTopology(const Result<Stored>& stored) {
  ASSERT_TRUE(stored) << stored.error().message;
  const auto& [record, secrets, version] = *stored;
  EXPECT_EQ(record.size().workers(), 2);
  EXPECT_EQ(record.size().threads(), 1);
  EXPECT_EQ(secrets.revision(), record.size().revision());
  EXPECT_EQ(secrets.token().size(), 64);
  EXPECT_EQ(secrets.public_key().size(), 40);
  EXPECT_EQ(secrets.secret_key().size(), 40);

  const Result<Bundle> bundle = Bundle::unpack(record, secrets);
  ASSERT_TRUE(bundle) << bundle.error().message;
  const Topology& topology = bundle->topology;
  EXPECT_EQ(topology.name, "orders");
  EXPECT_THAT(topology.config.fileRoots, ElementsAre("/srv/archive"));
  EXPECT_EQ(topology.components.size(), 3);
  EXPECT_EQ(topology.edges.size(), 2);
  EXPECT_EQ(topology.find("in")->config.find("url")->text, "amqp://127.0.0.1:5672");
  EXPECT_EQ(topology.find("in")->config.find("password")->text, "not-a-secret");
  const Setting& rule = topology.find("items")->config.find("Ruleset")->children.at(0);
  EXPECT_EQ(rule.find("XPath")->text, "/order/item");
}

TEST(Release01, TheLocalRecordOpens) {
  const Result<Stored> stored = NodeFolder(projectFile("tests/stored/0.1.0")).read();
  ASSERT_NO_FATAL_FAILURE(expectTheOrdersTopology(stored));
  EXPECT_TRUE(stored->record.paused());
  EXPECT_EQ(stored->record.size().epoch(), 1);
  EXPECT_EQ(stored->record.size().parallelism().at("items"), 3);
}

TEST(Release01, TheVerbsTakeUpTheLocalRecord) {
  const ScratchFolder home;
  for (const char* file : {"record", "secrets"})
    home.write(std::string("orders/") + file, fixture(file));
  const Process::Options options{.environment = {"MILLRACE_HOME=" + home.path()}};
  EXPECT_THAT(runMillrace({"status", "orders", "--json", "--local"}, options).out,
              HasSubstr(R"("revision":1,"epoch":1,"worker_count":2)"));
  EXPECT_EQ(runMillrace({"kill", "orders", "--local"}, options).status, 0);
}

TEST(Release01, ATopologyWhosePluginNoLongerLoadsIsUpdatedInPlace) {
  const ScratchFolder home;
  const std::string file = home.write("orders.yaml", R"(
spouts: [{id: in, type: jms, url: "amqp://127.0.0.1:1", queue: orders}]
streams: [{from: in, to: discard}])");
  proto::Record record = parseStored(fixture("record"), fixture("secrets"))->record;
  record.set_main_file(file);
  (*record.mutable_files())[file] = "plugins: old.so\n" + home.read("orders.yaml");
  (*record.mutable_files())[home.path("old.so")] = "built for another release";
  home.write("orders/record", record.SerializeAsString());
  home.write("orders/secrets", fixture("secrets"));
  const Process::Options options{.environment = {"MILLRACE_HOME=" + home.path()}};
  EXPECT_THAT(runMillrace({"submit", file, "--local", "--dry-run"}, options).out,
              HasSubstr("replace a revision that this release can't load"));
  const std::string other = home.write("elsewhere/orders.yaml", home.read("orders.yaml"));
  EXPECT_THAT(runMillrace({"submit", other, "--local", "--dry-run"}, options).err,
              HasSubstr("--replace"));
}

TEST(Release01, TheNomadVariableOpens) {
  const JsonView items = (*JsonView::parse(fixture("nomad_variable.json")))["Items"];
  expectTheOrdersTopology(
      parseStored(fromBase64(items["record"].text()), fromBase64(items["secrets"].text())));
}

TEST(Release01, TheConfigMapAndSecretOpen) {
  const std::vector<YAML::Node> objects = YAML::LoadAll(fixture("kubernetes.yaml"));
  expectTheOrdersTopology(parseStored(fromBase64(objects.at(0)["binaryData"]["record"].Scalar()),
                                      fromBase64(objects.at(1)["data"]["secrets"].Scalar())));
}

TEST(Release01, DeadLettersAreInputForAnotherRun) {
  const ScratchFolder folder;
  folder.write("dead.jsonl", fixture("dead.jsonl"));
  const Finished copied = runMillrace({"run", "--http", "none", folder.write("copy.yaml", R"(
spouts: [{id: in, type: file, path: dead.jsonl}]
bolts: [{id: out, type: file, path: stdout}]
streams: [{from: in, to: out}])")});
  EXPECT_EQ(copied.status, 0) << copied.err;
  EXPECT_EQ(copied.out, fixture("dead.jsonl"));
}

}  // namespace
}  // namespace millrace::test
