// Payloads that routing engines are known to get wrong without a word.
#include <gmock/gmock.h>

#include "tests/support/bolt_harness.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string selecting(const std::string& keys) {
  return "type: select\nRuleset: [{Name: only, " + keys + "}]";
}

TEST(Payloads, PiecesOfANamespacedDocumentParseAloneInTheirNamespace) {
  const Texts pieces = BoltHarness(selecting("XPath: '/r/q:i', Namespaces: {q: 'urn:a'}"))
                           .feedText(R"(<r xmlns:p="urn:a"><p:i>1</p:i><p:i>2</p:i></r>)")
                           .bodies("done");
  ASSERT_THAT(pieces,
              ElementsAre(R"(<p:i xmlns:p="urn:a">1</p:i>)", R"(<p:i xmlns:p="urn:a">2</p:i>)"));
  BoltHarness reader(
      selecting("XPath: '/n:i/text()', Namespaces: {n: 'urn:a'}, CheckNameSpace: true"));
  EXPECT_THAT(reader.feedText(pieces[0]).bodies("done"), ElementsAre("1"));
  EXPECT_THAT(reader.feedText(pieces[1]).bodies("done"), ElementsAre("2"));
  EXPECT_THAT(problemsOf(selecting("XPath: '/r/p:i'")), HasSubstr(R"(prefix "p" is not bound)"));
}

TEST(Payloads, ADeclaredEncodingIsHonouredByATestAndItemsAreUtf8) {
  const Message latin1(Bytes::literal("<?xml version='1.0' encoding='ISO-8859-1'?><c>Malm\xF6</c>"),
                       BodyType::kBytes);
  BoltHarness branch(
      "{type: branch, targetElement: /c, conditions: [{type: equals, value: Malmö, event: hit}]}");
  EXPECT_THAT(branch.feed(latin1).streams(), ElementsAre("hit"));
  EXPECT_THAT(BoltHarness(selecting("XPath: /c")).feed(latin1).bodies("done"),
              ElementsAre("<c>Malm\xC3\xB6</c>"));
}

TEST(Payloads, ASelectedObjectIsJsonWithItsDigitsUnchanged) {
  EXPECT_THAT(BoltHarness(selecting("JSONPath: $.o"))
                  .feedText(R"({"o":{"id":9007199254740993,"n":"x"}})")
                  .bodies("done"),
              ElementsAre(R"({"id":9007199254740993,"n":"x"})"));
}

}  // namespace
}  // namespace millrace::test
