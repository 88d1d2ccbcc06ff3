#include <gmock/gmock.h>

#include "tests/support/process.h"

// The verbs that read a definition and need no broker.
namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Verbs : public testing::Test {
 protected:
  ScratchFolder folder;
  std::string orders = projectFile("examples/orders/orders.yaml");
  std::string splitter = folder.write("split.yaml", R"(
type: select
Ruleset:
  - {Name: invoices, JMSPropertyGroup: [{JMSType: ^invoice$}], Pattern: .}
  - {Name: lines, JMSPropertyGroup: [{JMSType: ^list$}], EOTBytes: "0x0a", Offtail: 1}
)");
  std::string list = R"({"headers": {"JMSType": "list"}, "body": "a\nb\n"})";
};

TEST_F(Verbs, TryPrintsEachMessageOfALoneBoltInOrder) {
  const Finished tried = runMillrace({"try", splitter}, {"\xEF\xBB\xBF" + list + "\r\n\r\n{}"});
  EXPECT_EQ(tried.status, 0);
  EXPECT_THAT(tried.out, testing::MatchesRegex(R"(."stream":"done".*"body":"a".
."stream":"done".*"body":"b".
."stream":"bypass".*
."stream":"nohit".*
)"));
}

TEST_F(Verbs, UsualGuessesWorkOrAreAnswered) {
  const std::tuple<std::vector<std::string>, int, std::string> cases[] = {
      {{}, 2, "validate"},
      {{"help", "run"}, 0, "--until-idle"},
      {{"run", orders, "--worker", "2"}, 2, R"(no option --worker; did you mean "--workers"?)"},
      {{"run", orders, "--until-idle", "soon"}, 2, "a time such as"},
      {{"run", projectFile("examples/starter/topology.yaml"), "--until-idle", "5min"}, 0, "kettle"},
      {{"status", "orders.yaml", "--local"}, 2, "not its file"},
      {{"components", "http"}, 0, "CAFile"},
      {{"try", splitter, "--body", folder.path()}, 2, "Is a directory"}};
  for (const auto& [words, status, said] : cases) {
    const Finished finished = runMillrace(words);
    EXPECT_EQ(finished.status, status) << said;
    EXPECT_THAT(finished.out + finished.err, HasSubstr(said));
  }
}

TEST_F(Verbs, TryNamesAWrongLineAndGoesOn) {
  const Finished tried = runMillrace({"try", splitter}, {"<order/>\n" + list});
  EXPECT_EQ(tried.status, 1);
  EXPECT_THAT(tried.err, AllOf(HasSubstr("line 1"), HasSubstr("--body")));
  EXPECT_THAT(tried.out, HasSubstr(R"("body":"b")"));
}

TEST_F(Verbs, TryTakesAPlainFileAndExplainsItself) {
  const Finished tried =
      runMillrace({"try", splitter, "--body", folder.write("sample.txt", "x\n"), "--property",
                   "JMSType=list", "--property", "note=a=b", "--explain"});
  EXPECT_THAT(tried.out, AllOf(HasSubstr(R"("body":"x")"), HasSubstr(R"("note":"a=b")")));
  EXPECT_THAT(tried.err, AllOf(HasSubstr(R"(ruleset "invoices" did not match)"),
                               HasSubstr(R"(ruleset "lines" matched)")));
}

TEST_F(Verbs, TryRunsAWholeTopologyWithoutItsBroker) {
  const auto order = [&](const std::string& body) {
    return runMillrace(
        {"try", orders, "--property", "JMSType=order", "--body", folder.write("order.xml", body)});
  };
  EXPECT_THAT(order("<order><item><status>backorder</status></item><item/></order>").out,
              AllOf(HasSubstr(R"("stream":"escalation","from":"alert","to":"alerts")"),
                    HasSubstr(R"("stream":"default","from":"route","to":"shipping")")));
  const Finished malformed = order("<order><item></order>");
  EXPECT_EQ(malformed.status, 0);
  EXPECT_THAT(malformed.out, AllOf(HasSubstr(R"("stream":"dead-letter")"), HasSubstr(R"("error":)"),
                                   Not(HasSubstr("shipping"))));
}

TEST_F(Verbs, TryComparesItsOutputWithWhatIsExpected) {
  const std::string recorded = runMillrace({"try", splitter}, {list}).out;
  const std::tuple<std::string, int, std::string> cases[] = {
      {recorded, 0, ""},
      {"\xEF\xBB\xBF{\"Body\": \"a\"}\r\n\r\n{\"headers\": {\"JMSReplyTo\": null}}\r\n{\"stream\": "
       "\"bypass\"}",
       0, ""},
      {"{}\n{\"body\": \"c\"}\n{}", 1, R"(expected.jsonl:2: body: expected "c", got "b")"},
      {"{}\n{}\n{\"properties\": {\"k\": 1}}", 1, "properties: expected"},
      {"{}\n{}", 1, "output 3 was not expected"},
      {recorded + "{}", 1, "expected.jsonl:4: expected one more message"},
      {"{\"bdy\": null}", 2, "expected.jsonl:1"}};
  for (const auto& [expected, status, complaint] : cases) {
    const Finished tried = runMillrace(
        {"try", splitter, "--expect", folder.write("expected.jsonl", expected)}, {list});
    EXPECT_EQ(tried.status, status) << expected;
    EXPECT_THAT(tried.err, HasSubstr(complaint));
  }
}

TEST_F(Verbs, AWrongCallOrDefinitionExitsWithTwo) {
  const std::string wrong = folder.write("wrong.yaml", "spouts: [{id: in, type: jsm}]");
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"validate", wrong},
       R"(wrong.yaml:1: spouts.in: unknown spout type "jsm"; did you mean "jms"?)"},
      {{"run", wrong}, "jsm"},
      {{"try", wrong}, "jsm"},
      {{"graph", wrong}, "jsm"},
      {{"run", folder.path("absent.yaml")}, "No such file"},
      {{"run", projectFile("examples/orders/node_action.json")}, "not a topology"},
      {{"run", orders, "--workers", "0"}, "--workers"},
      {{"try", splitter, "--property", "novalue"}, "NAME=VALUE"},
      {{"try", splitter, "--body", folder.path("absent.xml")}, "absent.xml"},
      {{"try", orders, "--bolt", "rout"}, R"(did you mean "route"?)"},
      {{"components", "selct"}, R"(did you mean "select"?)"},
      {{"valdiate"}, R"(did you mean "validate"?)"}};
  for (const auto& [arguments, complaint] : cases) {
    const Finished call = runMillrace(arguments);
    EXPECT_EQ(call.status, 2) << complaint;
    EXPECT_THAT(call.err, HasSubstr(complaint));
  }
}

TEST_F(Verbs, GraphKeepsNamesAsText) {
  const std::string file = folder.write("odd.yaml", R"(
spouts: [{id: 'a"]<b', type: file, path: x}]
streams: [{from: 'a"]<b', to: discard}])");
  EXPECT_THAT(runMillrace({"graph", orders}).out, HasSubstr("--late, FIELDS by region--> alert"));
  EXPECT_THAT(runMillrace({"graph", file, "--format", "dot"}).out,
              HasSubstr("n0 [label=\"a&#34;]&#60;b (file)\"]"));
  EXPECT_THAT(runMillrace({"graph", file, "--format", "mermaid"}).out,
              HasSubstr("n0[\"a#34;]#60;b (file)\"]"));
}

}  // namespace
}  // namespace millrace::test
