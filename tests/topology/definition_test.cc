#include <gmock/gmock.h>

#include "topology/config/sources.h"
#include "topology/definition/topology_file.h"
#include "topology/flow/layout.h"

namespace millrace::test {
namespace {

using testing::HasSubstr;

struct Tap final : Spout {
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void open(SpoutCollector& /*collector*/) override {}
  bool nextTuple() override { return false; }
  void ack(MessageId /*id*/) override {}
  void fail(MessageId /*id*/, const Verdict& /*verdict*/) override {}
};

struct Threshold final : BasicBolt {
  double limit = 0;
  std::string label;

  void describe(Keys& keys) override {
    keys.optional("limit", limit, "");
    keys.optional("label", label, "");
  }
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({.name = "low", .mustBeWired = false});
    declaration.stream({.name = "high", .role = StreamRole::kEvent, .mustBeWired = limit > 0});
  }
  Status process(const Tuple& /*input*/, Emitter& /*out*/) override { return Status::ok(); }
};

const Registration<Tap> kTap("tap", "");
const Registration<Threshold> kThreshold("threshold", "");

struct Loaded {
  std::optional<Topology> topology;
  std::string problems;
};

Loaded load(const std::string& text) {
  Problems problems;
  auto topology =
      loadTopology({std::make_shared<SourceFile>(SourceFile{"t.yaml"}), text}, problems);
  return {std::move(topology), problems.describe()};
}

std::string definition(const std::string& bolt, const std::string& streams = "{from: in, to: hot}",
                       const std::string& config = "") {
  return "spouts: [{id: in, type: tap}]\nbolts:\n  - {id: hot, " + bolt + "}\nstreams: [" +
         streams + "]\nconfig: {" + config + "}\n";
}

TEST(Definition, NamesTheFileLineKeyAndFixOfEachMistake) {
  const std::string plain = "type: threshold";
  const std::string fed = "{from: in, to: hot}";
  const std::pair<std::string, std::string> cases[] = {
      {definition(plain + ", limt: 3"),
       R"(t.yaml:3: bolts.hot.limt: unknown key; did you mean "limit"?)"},
      {definition(plain + ", limit: warm"), "t.yaml:3: bolts.hot.limit: expected a number"},
      {definition("type: treshold"), R"(did you mean "threshold"?)"},
      {definition(plain + ", paralelism: 2"), R"(did you mean "parallelism"?)"},
      {definition(plain + ", parallelism: 0"), "parallelism must be from 1"},
      {definition(plain + ", parallelism: {min: 3, max: 2}"), "must be from 1 to max"},
      {definition(plain + ", group: heavy"), "no group of workers is called \"heavy\""},
      {definition(plain + ", limit: 1"), R"(nothing consumes the stream "high")"},
      {definition(plain + ", label: '${MILLRACE_UNSET}'"), "MILLRACE_UNSET is not set"},
      {definition("file: absent.json"), "cannot read absent.json"},
      {definition(plain, "{from: in, to: hut}"), R"(t.yaml:4: streams)"},
      {definition(plain, ""), "no stream leads to this bolt"},
      {definition(plain, fed + ", " + fed), "every message would arrive twice"},
      {definition(plain, fed + ", {from: hot, stream: hihg, to: discard}"),
       R"(did you mean "high"?)"},
      {definition(plain, fed + ", {from: hot, to: hot}"), "makes a cycle, hot -> hot"},
      {definition(plain, fed + ", {from: hot, to: in}"), "is a spout"},
      {definition(plain, "{from: in, to: hot, grouping: FIELDS}"),
       "needs the properties to group by"},
      {definition(plain, fed, "topology.workers: 0"), "from 1 to 1000"},
      {definition(plain, fed, "topology.worker.groups: {heavy: 1}"), "from 2 to 1000"},
      {definition(plain, fed, "topology.wrokers: 2"), R"(did you mean "topology.workers"?)"},
      {"name: t\rspouts: []\r", "its lines end in CR alone"},
      {"a: 1\nb:\n  c:\u00A02\n  d: 3\n", "no-break"},
      {"{name: t},\n", "t.yaml:1: a stray comma"},
      {"bolts: []", "needs a source of messages"},
      {"spouts: [\n  {id: in\n", "t.yaml:"}};
  for (const auto& [text, expected] : cases) {
    const Loaded loaded = load(text);
    EXPECT_FALSE(loaded.topology) << text;
    EXPECT_THAT(loaded.problems, HasSubstr(expected)) << text;
  }
}

TEST(Definition, ReportsEveryMistakeInOnePass) {
  const Loaded loaded =
      load(definition("type: threshold, limt: 1, lable: a", "{from: ni, to: hot}", "x: 1"));
  for (const char* mistake : {"limt", "lable", "\"ni\"", "config.x"})
    EXPECT_THAT(loaded.problems, HasSubstr(mistake));
}

TEST(Definition, ReadsTheSameHoweverItIsSavedOrSpelt) {
  const std::string spellings[] = {
      "name: t\nconfig:\n  topology.workers: 2\nspouts:\n- {id: in, type: tap}\nbolts:\n"
      "- {id: hot, type: threshold, parallelism: 3}\nstreams:\n- {from: in, to: hot, grouping: "
      "GLOBAL}\n",
      "\xEF\xBB\xBF\r\nConfig:\r\n  Topology_Workers: '2'\r\n\r\nSPOUTS:\r\n- {ID: in, Type: "
      "TAP}\r\nbolts:\r\n"
      "- {id: hot, type: Threshold, Parallelism: '${MILLRACE_UNSET:-3}'}\r\nstreams:\r\n"
      "- {from: in, to: hot, grouping: {type: global, stream-id: default}}",
      R"({"config": {"topology.workers": 2}, "spouts": [{"id": "in", "type": "tap"}],
          "bolts": [{"id": "hot", "type": "threshold", "parallelism": 3}],
          "streams": [{"from": "in", "to": "hot", "grouping": {"type": "GLOBAL"}}]})"};
  for (const std::string& text : spellings) {
    const auto [topology, problems] = load(text);
    ASSERT_TRUE(topology) << problems;
    EXPECT_EQ(std::tuple(topology->name, topology->config.workers,
                         topology->find("hot")->parallelism, topology->edges.at(0).grouping.type),
              std::tuple("t", 2, 3, GroupingType::kGlobal));
  }
}

TEST(Definition, AVariablesValueStaysText) {
  Sources sources{.variables = {{"LABEL", "x}, {id: extra"}}};
  const Sources::Scope scope(sources, Sources::Scope::Use::kReplay);
  const auto [topology, problems] =
      load(definition("type: threshold, label: '${LABEL} $${LABEL}'"));
  ASSERT_TRUE(topology) << problems;
  EXPECT_EQ(topology->find("hot")->config.find("label")->text, "x}, {id: extra ${LABEL}");
}

TEST(Layout, KeepsAGroupsWorkersForItsBoltsAtEverySize) {
  const auto [topology, problems] =
      load(definition("type: threshold, parallelism: 4, group: heavy", "{from: in, to: hot}",
                      "topology.workers: 3, topology.worker.groups: {heavy: 2}"));
  ASSERT_TRUE(topology) << problems;
  for (const uint32_t workers : {3U, 4U, 1000U}) {
    const Layout layout(*topology, {.workers = workers, .threads = 2});
    EXPECT_EQ(layout.workerOf(layout.loopOf(0, 0)), 2);
    std::vector<LoopId> loops(4);
    for (uint32_t task = 0; task < 4; ++task) loops[task] = layout.loopOf(1, task);
    EXPECT_THAT(loops, testing::ElementsAre(0, 2, 1, 3));
  }
}

}  // namespace
}  // namespace millrace::test
