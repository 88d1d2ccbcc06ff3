#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/bolt_harness.h"
#include "tests/support/process.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string running(std::string_view command, std::string_view keys = "") {
  return fmt::format(
      "type: action\nRuleset: [{{Name: r, ClassName: command, ActionArgument: {{Command: {}, "
      "{}}}}}]",
      command, keys);
}

TEST(CommandAction, GivesTheBodyAndEscalatesTheOutput) {
  constexpr std::string_view kMessage =
      R"json({"properties":{"v":"a b; $(echo c) '\"","minus":-5,"option":"-n"},"body":"text"})json";
  const std::tuple<std::string_view, std::string_view, std::string_view> cases[] = {
      {"[tr, a-z, A-Z]", "", "TEXT"},
      {"cat", "Body: '<v>##v##</v>'", "<v>a b; $(echo c) &apos;&quot;</v>"},
      {"[printf, '[%s]', '##v##', '##absent##', '##minus##']", "", "[a b; $(echo c) '\"][][-5]"},
      {R"([sh, -c, 'printf %s "$1"', --, '##option##'])", "", "-n"},
      {"[printenv, HOME]", "Environment: {HOME: '##minus##'}", "-5\n"},
      {"pwd", "Directory: /", "/\n"},
      {"[echo, unused]", "ReplyField: none", "text"},
      {"[sh, -c, 'sleep 3 & echo started']", "", "started\n"},
  };
  for (const auto& [command, keys, body] : cases) {
    const FeedResult result = BoltHarness(running(command, keys)).feedJsonLine(kMessage);
    EXPECT_THAT(result.bodies("done"), ElementsAre(body)) << command;
    EXPECT_THAT(result.bodies("bypass"), ElementsAre("text")) << command;
  }
}

TEST(CommandAction, NoFullPipeStopsIt) {
  const std::string large(4 << 20, 'x');
  EXPECT_TRUE(BoltHarness(running("[tee, /dev/stderr]")).feedText(large).bodies("done") ==
              std::vector{large});
  EXPECT_THAT(BoltHarness(running("[head, -c1]")).feedText(large).bodies("done"), ElementsAre("x"));
}

TEST(CommandAction, SaysWhyItFailed) {
  const std::tuple<std::string_view, std::string_view, std::string_view> cases[] = {
      {"[sh, -c, 'echo bad order >&2; exit 3']", "", "sh exited with status 3: bad order"},
      {"[sh, -c, 'kill -TERM $$']", "", "was ended by signal 15"},
      {"no-such-program", "", "cannot run no-such-program: No such file"},
      {"yes", "MaxReplySize: 1KB", "more than MaxReplySize"},
      {"[echo, '##option##']", "", "would be taken for an option"},
      {"[echo, '##nul##']", "", "NUL"},
      {R"([printf, '\377'])", "ReplyField: said", "not UTF-8"},
  };
  for (const auto& [command, keys, why] : cases) {
    const FeedResult result =
        BoltHarness(running(command, keys))
            .feedJsonLine(R"({"properties":{"option":"-n","nul":"a\u0000"}})");
    ASSERT_THAT(result.streams(), ElementsAre("failure")) << command;
    EXPECT_THAT(result.outputs[0].message.headers().failure.str(), HasSubstr(why));
  }
}

TEST(CommandAction, ATimeoutEndsTheProgramAndItsChildren) {
  BoltHarness bolt(running("[sh, -c, 'sleep 100 & echo $! >&2; wait']", "Timeout: 1s"));
  const std::string reason = bolt.feedText("").on("failure").at(0).headers().failure.str();
  ASSERT_THAT(reason, testing::MatchesRegex("sh was killed after its Timeout of 1s: [0-9]+"));
  EXPECT_TRUE(eventually([&] {
    std::string state;
    std::getline(std::ifstream("/proc/" + reason.substr(reason.rfind(' ') + 1) + "/stat"), state);
    return state.empty() || state.find(") Z ") != std::string::npos;
  }));
}

TEST(CommandAction, StatusSeventyFiveIsRetriedWhenNothingTakesFailures) {
  const ScratchFolder folder;
  const std::string file = folder.write("retry.yaml", R"(
name: retry
spouts: [{id: in, type: file, path: stdin, format: lines, backoff: 1ms, deadLetter: dead}]
bolts:
  - id: run
    type: action
    Ruleset:
      - Name: r
        ClassName: command
        ActionArgument: {Command: [sh, -c, 'read -r code; echo >> "tries$code"; exit $code']}
streams: [{from: in, to: run}, {from: run, stream: done, to: discard}])");
  EXPECT_EQ(runMillrace({"run", file}, {.input = "0\n1\n75\n"}).status, 0);
  EXPECT_EQ(folder.read("tries0").size(), 1);
  EXPECT_EQ(folder.read("tries1").size(), 1);
  EXPECT_EQ(folder.read("tries75").size(), 5);
  EXPECT_EQ(std::ranges::count(folder.read("dead"), '\n'), 2);
}

TEST(CommandAction, MistakesAreNamedAtLoad) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"[]", "give a list"},
      {"wc -l", "give a list"},
      {"['##program##']", "can't choose the program"},
  };
  for (const auto& [command, problem] : cases) {
    EXPECT_THAT(problemsOf(running(command)), HasSubstr(problem)) << command;
  }
}

TEST(CommandAction, RefusesAVariableInAScript) {
  for (const std::string_view command :
       {"[/bin/bash, -ec, 'echo ##v##']", "[env, sh, -c, 'echo ##v##']",
        "[sh, -c, -e, 'echo ##v##']", "[sh, -c, --, 'echo ##v##']", "[bash, -Ec, 'echo ##v##']",
        "[bash, -o, pipefail, -c, 'echo ##v##']", "[bash, -c, -o, pipefail, 'echo ##v##']",
        "[python3, -uc, 'print(##v##)']", "[python3, -W, ignore, '-cprint(##v##)']",
        "[perl, -e, 1, -ne, 'print ##v##']", "[ruby, -r, json, -e, 'puts ##v##']",
        "[node, '--eval=##v##']", "[php, -r, 'echo ##v##;']"}) {
    EXPECT_THAT(problemsOf(running(command)), HasSubstr("would be run as a script")) << command;
  }
}

TEST(CommandAction, TakesAVariableThatIsAScriptsArgument) {
  for (const std::string_view command :
       {"[sh, -c, 'grep \"$@\"', --, -c, '##v##']", "[sh, /opt/count, -c, '##v##']",
        "[python3, -u, /opt/count, -c, '##v##']", "[python3, -mcalendar, '##v##']",
        "[perl, -e, 'print @ARGV', '##v##']", "[grep, -c, '##v##']"}) {
    EXPECT_EQ(problemsOf(running(command)), "") << command;
  }
}

}  // namespace
}  // namespace millrace::test
