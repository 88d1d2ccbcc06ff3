#include <millrace/version.h>

#include "tests/sdk/sdk_test.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

using Plugins = SdkTest;
using Flux = SdkTest;

std::string flowThrough(std::string_view bolt, std::string_view grouping = "SHUFFLE",
                        std::string_view spout = "type: file, path: in.txt, format: lines") {
  return fmt::format(R"(
name: flow
plugins: [lib.so]
spouts: [{{id: in, attempts: 2, backoff: 1ms, {}}}]
bolts: [{{id: step, {}}}, {{id: out, type: file, path: out.txt, format: lines}}]
streams: [{{from: in, to: step, grouping: {}}}, {{from: step, to: out}}]
)",
                     spout, bolt, grouping);
}

TEST_F(Plugins, EachKindRunsAndAnExceptionFailsOnlyItsTuple) {
  const std::pair<std::string, std::string> cases[] = {
      {flowThrough("type: test.Stamp, label: '@'"), "1@0\n20@0\n"},
      {flowThrough("type: select, Ruleset: [{Name: a, ClassName: test.Twice}]"), "1\n1\n20\n20\n"},
      {flowThrough(
           "type: action, Ruleset: [{Name: a, ClassName: test.Append, ActionArgument: [x, y]}]"),
       "1xy\n20xy\n"},
      {flowThrough("type: action, Ruleset: [{Name: a, ClassName: test.Append, ActionArgument: z}]"),
       "1z\n20z\n"},
      {flowThrough("type: test.Stamp, label: '@', parallelism: 4",
                   "{type: CUSTOM, className: test.ByDigits, argument: {offset: 1}}"),
       "1@2\n20@1\n20@3\n"},
  };
  folder.write("in.txt", "1\nthrow\nthrow 7\n20\n");
  for (const auto& [definition, expected] : cases) {
    SCOPED_TRACE(folder.write("flow.yaml", definition) + definition);
    EXPECT_EQ(shell("rm -f out.txt *.jsonl; cp $PLUGIN lib.so; millrace run flow.yaml --workers 2; "
                    "sort out.txt"),
              expected);
    EXPECT_THAT(folder.read("in.txt.dead.jsonl"),
                AllOf(HasSubstr("it was asked to"), HasSubstr("no std::exception")));
  }
}

TEST_F(Plugins, AGroupingThatChoosesNoTaskOrAWrongOneLosesNothing) {
  folder.write("flow.yaml",
               flowThrough("type: test.Stamp", "{type: CUSTOM, className: test.ByDigits}"));
  EXPECT_THAT(
      shell(R"(cp $PLUGIN lib.so; printf '{"body": ""}\n{"body": "1"}' | millrace try flow.yaml)"),
      AllOf(HasSubstr("test.ByDigits chose no task"),
            HasSubstr("chose task 1, but the last is 0")));
}

TEST_F(Plugins, GiveTheJmsSpoutItsProviderAndProducer) {
  folder.write("flow.yaml", flowThrough("type: test.Stamp, label: '@'", "SHUFFLE",
                                        "type: jms, jmsProvider: test.Orders, jmsProviderArgument: "
                                        "'${BROKER_URL}', tupleProducer: test.Bracket"));
  EXPECT_THAT(shell(R"(cp $PLUGIN lib.so
    printf '{"body": "a"}\n{"body": "throw"}' | millrace send $BROKER_URL --queue orders
    millrace run flow.yaml --until-idle 0.5
    millrace receive $BROKER_URL --queue orders.dead --count 1 --timeout 30)"),
              HasSubstr("it was asked to"));
  EXPECT_EQ(folder.read("out.txt"), "[a]@0\n");
  expectRefusal("BROKER_URL=ftp://x millrace validate flow.yaml",
                "flow.yaml:4: .*test.Orders can't be made");
}

TEST_F(Plugins, HoldASpoutAndATopologyInCodeAndServeAQBrokerFile) {
  folder.write("coded.yaml", "topologySource: {className: test.Coded}");
  EXPECT_EQ(shell("millrace run coded.yaml --plugin $PLUGIN | sort"), "1@1\n2@2\n");
  folder.write("node.json",
               R"({"ClassName": "org.qbroker.node.SelectNode", "Name": "n", "Ruleset": [
    {"Name": "a", "ClassName": "test.Twice"}], "OutLink": ["done", "bypass", "failure", "nohit"]})");
  EXPECT_EQ(
      shell(R"(echo '{"body": "a"}' | millrace try node.json --plugin $PLUGIN | grep -c '"done"')"),
      "2\n");
  expectRefusal("millrace validate node.json", "test.Twice.*--plugin");
  EXPECT_THAT(shell("millrace components numbers --plugin $PLUGIN"), HasSubstr("upTo"));
}

TEST_F(Plugins, OneThatCannotBeUsedIsNamedWithTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"true", "cannot read .*lib.so: No such file"},
      {"echo text > lib.so", "lib.so is not a shared library"},
      {"head -c 5000 $PLUGIN > lib.so", "lib.so is cut short"},
      {"cp /bin/true lib.so", "lib.so is not a Millrace plug-in"},
      {"sed 's/for Millrace=./for Millrace=9/g' $PLUGIN > lib.so",
       "lib.so was built for Millrace 9.*, and this is " MILLRACE_VERSION},
      {"cp " + testPlugin("missing_symbol") + " lib.so",
       "lib.so can't be loaded: undefined symbol: definedNowhere"},
      {"cp " + testPlugin("taken_name") + " lib.so",
       "lib.so registers the bolt \"Log\", which the program already has"},
  };
  folder.write("flow.yaml", flowThrough("type: test.Stamp, label: throw",
                                        "{type: CUSTOM, className: test.ByDigit}"));
  for (const auto& [make, cause] : cases) {
    expectRefusal("rm -f lib.so; " + make + "; millrace run flow.yaml", "^flow.yaml:3: .*" + cause);
  }
  expectRefusal("cp $PLUGIN lib.so; millrace run flow.yaml",
                "flow.yaml:5: .*it was asked to.*did you mean \"test.ByDigits\"");
}

TEST_F(Plugins, AreShippedBySubmitWhichSeesANewBuild) {
  folder.write("flow.yaml", flowThrough("type: test.Stamp", "SHUFFLE",
                                        "type: jms, url: '${BROKER_URL}', queue: in"));
  const std::string said = shell(R"(
    trap 'millrace kill flow --wait 0' EXIT
    pass() {
      echo "{\"body\": \"$1\"}" | millrace send $BROKER_URL --queue in
      timeout 60 sh -c "until grep -qs $1 out.txt; do sleep 0.05; done"
    }
    cp $PLUGIN lib.so; millrace submit flow.yaml; millrace submit flow.yaml; pass one
    sed s/edition-A/edition-B/ $PLUGIN > lib.so; millrace submit flow.yaml
    rm lib.so; millrace scale flow --workers 2; pass two)");
  EXPECT_THAT(said, ContainsRegex("flow is unchanged.*change plug-in [^\n]*lib.so"));
  EXPECT_EQ(folder.read("out.txt"), "one edition-A 0\ntwo edition-B 0\n");
}

// Emits the tuple that it got, after the handshake's greeting.
constexpr std::string_view kEchoBolt = R"py(
import json, os, sys
def hear():
    line = sys.stdin.readline() or sys.exit()
    sys.stdin.readline()
    return json.loads(line)
def say(**keys): print(json.dumps(keys), "end", sep="\n", flush=True)
greeting = hear()["conf"]["my.greeting"]
say(pid=os.getpid())
while t := hear():
    if t["stream"] == "__heartbeat": say(command="sync"); continue
    say(command="emit", tuple=[greeting + t["tuple"][0]], anchors=[t["id"]], need_task_ids=False)
    say(command="ack", id=t["id"])
)py";

constexpr std::string_view kFluxFile = R"(
name: "${topology.name}"
config: {topology.workers: 1, my.greeting: "${greetings[1]}"}
includes: [{file: parts/broker.yaml}]
spouts:
  - id: in
    className: org.apache.storm.jms.spout.JmsSpout
    properties: [{name: jmsProvider, ref: provider}, {name: jmsAcknowledgeMode, value: 2}]
    configMethods: [{name: setDistributed, args: [true]}]
bolts:
  - id: first
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, echo.py], [word]]
    numTasks: 4
  - id: second
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, echo.py]]
    configMethods:
      - {name: setDefaultStream, args: [[word]]}
      - {name: setNamedStream, args: [spare, [a, b]]}
      - {name: addComponentConfig, args: [my.greeting, "again "]}
    parallelism: 2
streams:
  - {name: in --> first, from: in, to: first, grouping: {type: SHUFFLE}}
  - {from: first, to: second, grouping: {type: FIELDS, args: [word]}}
)";

constexpr std::string_view kFluxInclude = R"(
name: other
config: {my.greeting: overridden}
components:
  - {id: factory, className: org.apache.qpid.jms.JmsConnectionFactory, constructorArgs: ["${ENV-BROKER_URL}"]}
  - {id: queue, className: org.apache.qpid.jms.JmsQueue, constructorArgs: ["${jms.queue}"]}
  - {id: provider, className: com.example.Provider, constructorArgs: [{ref: factory}, {ref: queue}]}
bolts:
  - {id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
  - {id: first, className: com.example.Shadowed}
streams: [{from: second, to: log}]
)";

TEST_F(Flux, AFileOfWhatMillraceHasRunsWithItsIncludesAndProperties) {
  folder.write("echo.py", kEchoBolt);
  folder.write("flux.yaml", kFluxFile);
  folder.write("parts/broker.yaml", kFluxInclude);
  folder.write("dev.properties",
               "\xEF\xBB\xBF# A comment\\\r\ntopology.name: words\r\n\r\n"
               "jms.queue = in\\\r\n   box\r\ngreetings=[\"no\", \"h\\u00e9 \"]");
  const Finished ran = attempt(R"(echo '{"body": "you"}' | millrace send $BROKER_URL --queue inbox
    millrace run flux.yaml --filter dev.properties --until-idle 1)");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, AllOf(HasSubstr(R"("word":"again hé you")"),
                             HasSubstr("\"spare\", so it is discarded")));
  expectRefusal("millrace validate flux.yaml",
                "flux.yaml:2: .*topology.name has no value.*--filter");
  expectRefusal(
      "iconv -f UTF-8 -t UTF-16 dev.properties > wide; millrace validate flux.yaml --filter wide",
      "wide is not UTF-8");
  expectRefusal(
      "sed -i 's/broker.yaml/&, override: true/' flux.yaml; millrace validate flux.yaml --filter "
      "dev.properties",
      "broker.yaml:10: .*com.example.Shadowed");
}

TEST_F(Flux, EachClassThatIsLackingIsNamedWithWhatToUse) {
  folder.write("flux.yaml", R"(
components: [{id: spring, className: org.apache.storm.jms.example.SpringJmsProvider, constructorArgs: [a.xml]}]
spouts:
  - {id: a, className: org.apache.storm.kafka.spout.KafkaSpout}
  - {id: b, className: org.apache.storm.jms.spout.JmsSpout, properties: [{name: jmsProvider, ref: spring}]}
bolts: [{id: c, className: org.apache.storm.jms.bolt.JmsBolt}]
)");
  expectRefusal("millrace validate flux.yaml",
                ":2: .*SpringJmsProvider; write `url`.*:4: .*KafkaSpout; .*AMQP.*:6: .*JmsBolt; "
                "use a bolt of `type: jms`");
}

TEST_F(Flux, APluginStandsInForAJavaClassOfTheSameName) {
  folder.write("flux.yaml", R"(
spouts: [{id: in, className: numbers, configMethods: [{name: withUpTo, args: [1]}]}]
bolts:
  - {id: stamp, className: test.Stamp, parallelism: 3, properties: [{name: label, value: "@"}]}
  - {id: out, type: file, path: stdout, format: lines}
streams:
  - {from: in, to: stamp, grouping: {type: CUSTOM, customClass: {className: test.ByDigits, properties: [{name: offset, value: 1}]}}}
  - {from: stamp, to: out}
)");
  EXPECT_EQ(shell("millrace run flux.yaml --plugin $PLUGIN"), "1@2\n");
}

}  // namespace
}  // namespace millrace::test
