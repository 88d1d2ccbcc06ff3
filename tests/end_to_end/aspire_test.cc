#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace millrace::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kApplication = R"(<?xml version="1.0" encoding="UTF-8"?>
<application name="books">
  <components>
    <component name="main" subType="pipeline" factoryName="aspire-application">
      <pipelines>
        <pipeline name="publish"><stages><stage component="published"/></stages></pipeline>
        <pipeline name="enrich" default="true">
          <stages>
            <stage component="addTitle"/>
            <stage component="unused" enable="false"/>
            <stage component="byKind"/>
            <stage component="addDetail"/>
          </stages>
          <branches>
            <branch event="onBrief" pipeline="publish"/>
            <branch event="onComplete" pipeline="publish"/>
            <branch event="onError" pipeline="publish" pipelineManager="/errors/manager"/>
          </branches>
        </pipeline>
      </pipelines>
      <components>
        <component name="byKind" subType="conditionalBranch" factoryName="aspire-tools">
          <targetElement>/doc/kind</targetElement>
          <condition type="equals" value="brief" event="onBrief"/>
        </component>
      </components>
    </component>
  </components>
</application>)";

constexpr std::string_view kErrors = R"(<component name="manager" subType="pipeline">
  <pipelines>
    <pipeline name="publish"><stages><stage component="failed"/></stages></pipeline>
  </pipelines>
</component>)";

constexpr std::string_view kTopology = R"(
name: books
spouts: [{id: in, type: file, path: in, format: lines}]
bolts:
  - {id: books, type: pipeline, file: [books.xml, errors.xml]}
  - id: addTitle
    type: action
    Ruleset: [{Name: r, FormatterArgument: [{FieldName: body, Substitution: 's|</doc>|<t/>$&|'}]}]
  - id: addDetail
    type: action
    Ruleset: [{Name: r, FormatterArgument: [{FieldName: body, Substitution: 's|</doc>|<d/>$&|'}]}]
  - {id: published, type: file, path: published, format: lines}
  - {id: failed, type: file, path: failed, format: lines}
streams: [{from: in, to: books}])";

TEST(Aspire, APipelineRunsItsStagesAndBranches) {
  const ScratchFolder folder;
  folder.write("books.xml", kApplication);
  folder.write("errors.xml", kErrors);
  folder.write("in", "<doc><kind>brief</kind></doc>\n<doc><kind>full</kind></doc>\n<doc>\n");
  const Finished run = runMillrace({"run", folder.write("books.yaml", kTopology)});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(folder.read("published"),
            "<doc><kind>brief</kind><t/></doc>\n<doc><kind>full</kind><t/><d/></doc>\n");
  EXPECT_EQ(folder.read("failed"), "<doc>\n");
  EXPECT_EQ(folder.read("in.dead.jsonl"), "");
}

TEST(Aspire, ABranchCanBePickedFromAnApplicationWithPipelines) {
  const ScratchFolder folder;
  folder.write("books.xml", kApplication);
  const Finished run =
      runMillrace({"try", folder.write("bolt.yaml", "{file: books.xml, component: byKind}")},
                  {.input = R"({"body":"<doc><kind>brief</kind></doc>"})"});
  EXPECT_THAT(run.out, HasSubstr(R"("stream":"onBrief")")) << run.err;
}

TEST(Aspire, TwoPipelinesKeepApartThoughTheirStagesShareNames) {
  const ScratchFolder folder;
  for (const std::string name : {"a", "b"}) {
    folder.write(name + ".xml", fmt::format(R"(<components>
      <pipeline name="main">
        <stages><stage component="mark"/><stage component="check"/><stage component="check"/></stages>
      </pipeline>
      <component name="check" subType="conditionalBranch">
        <targetElement>/d</targetElement><condition type="equals" value="{}!" event="hit"/>
      </component></components>)",
                                            name));
    folder.write(name + ".in", fmt::format("<d by='{0}'>a</d>\n<d by='{0}'>b</d>\n", name));
  }
  const Finished run = runMillrace({"run", folder.write("two.yaml", R"(
spouts:
  - {id: aIn, type: file, path: a.in, format: lines}
  - {id: bIn, type: file, path: b.in, format: lines}
bolts:
  - {id: a, type: pipeline, file: a.xml}
  - {id: b, type: pipeline, file: b.xml}
  - id: mark
    type: action
    Ruleset: [{Name: r, FormatterArgument: [{FieldName: body, Substitution: 's|</d>|!$&|'}]}]
  - {id: aOut, type: file, path: a.out, format: lines}
  - {id: bOut, type: file, path: b.out, format: lines}
streams:
  - {from: aIn, to: a}
  - {from: bIn, to: b}
  - {from: a, stream: hit, to: aOut}
  - {from: b, stream: hit, to: bOut}
  - {from: a, to: discard}
  - {from: b, to: discard})")});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(folder.read("a.out"), "<d by='a'>a!</d>\n");
  EXPECT_EQ(folder.read("b.out"), "<d by='b'>b!</d>\n");
}

Finished tryComponent(std::string_view text) {
  const ScratchFolder folder;
  return runMillrace({"try", folder.write("component.xml", text)},
                     {.input = R"({"body":"<doc><a>é</a></doc>"})"});
}

std::string branchWith(std::string_view content) {
  return fmt::format("<component name='b' subType='conditionalBranch'>\n{}</component>", content);
}

TEST(Aspire, AComponentIsReadAsPeopleSaveIt) {
  const auto testing = [](std::string_view value) {
    return fmt::format(
        "<targetElement>\r\n /doc/a </targetElement><condition type='equals' value='{}' "
        "event='hit'/>",
        value);
  };
  for (const std::string& text : {
           "\xEF\xBB\xBF\r\n<?xml version='1.0'?>\r\n<!-- c -->" + branchWith(testing("é")),
           "<components>" + branchWith("<config>" + testing("&#233;") + "</config>") +
               "</components>",
           "<?xml version='1.0' encoding='ISO-8859-1'?>" + branchWith(testing("\xE9")),
           branchWith("<debug>false</debug><owner>ops</owner>" + testing("é")),
       }) {
    const Finished run = tryComponent(text);
    EXPECT_THAT(run.out, HasSubstr(R"("stream":"hit")")) << text << run.err;
  }
}

TEST(Aspire, MistakesAreNamedWithTheirLine) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"<components>\n<component>", "line 2"},
      {"<settings/>", "found no <component"},
      {"<component name='b' subType='conditionalBrnch'/>", "did you mean \"conditionalBranch\""},
      {branchWith("<targetElemnt>/a</targetElemnt>"), "component.xml:2: b.targetElemnt"},
      {branchWith("<targetElement>/a</targetElement>\n<condition type='equal' event='e'/>"),
       "component.xml:3:"},
      {"<pipeline name='p'>\n<stages><stage/></stages></pipeline>", "xml:2: stage: \"component\""},
      {"<pipeline name='p'><script>job | a</script></pipeline>", "scripted pipeline"},
      {"<components><pipeline name='p'><stages><stage component='b'/></stages><branches>"
       "<branch event='e' pipelineManager='/x/m'/></branches></pipeline>" +
           branchWith("<targetElement>/a</targetElement><condition type='empty' event='e'/>") +
           "</components>",
       "no default pipeline of the manager \"/x/m\""},
  };
  for (const auto& [text, problem] : cases) {
    const Finished run = tryComponent(text);
    EXPECT_EQ(run.status, 2) << text;
    EXPECT_THAT(run.err, HasSubstr(problem));
  }
}

}  // namespace
}  // namespace millrace::test
