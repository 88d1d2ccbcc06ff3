#include "formats/xml/xpath.h"

#include <gmock/gmock.h>

#include "tests/support/scratch_folder.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Texts itemsOf(std::string_view path, const Message& message, XmlOptions options = {}) {
  options.namespaces.emplace_back("n", "urn:n");
  const Result<XPath> compiled = XPath::compile(path, options);
  return compiled ? selected(*compiled, message) : Texts{"refused: " + compiled.error().message};
}

TEST(XPath, WritesEachKindOfNode) {
  const struct {
    std::string_view path;
    std::string_view body;
    Texts items;
  } cases[] = {
      {"/r/i", "<r><i z='1' a=\"'\"></i><i> x </i></r>", {R"(<i a="'" z="1"/>)", "<i> x </i>"}},
      {"/r/i", "<r><i><![CDATA[<&>]]></i></r>", {"<i>&lt;&amp;&gt;</i>"}},
      {"//i/text()", "<r><i>a<![CDATA[<b>]]>&#x263A;</i></r>", {"a<b>☺"}},
      {"//@id", "<r id='a&amp;b'><i id=''/></r>", {"a&b", ""}},
      {"//comment()", "<r><!-- c --></r>", {"<!-- c -->"}},
      {"/", "<r/>", {""}},
      {"r/i[2] | /r/j", "<r><j/><i>1</i><i>2</i></r>", {"<j/>", "<i>2</i>"}},
      {"//i[. > 1]/preceding-sibling::*", "<r><i>1</i><i>2.50</i></r>", {"<i>1</i>"}},
      {"/r/i", "<r xmlns='urn:d'><i/></r>", {R"(<i xmlns="urn:d"/>)"}},
      {"/r/i[last()]", "<r xmlns='urn:d'><i/></r>", {R"(<i xmlns="urn:d"/>)"}},
      {"/r/i",
       "<r xmlns:p='urn:p' xmlns:u='urn:u'><i t='p:T'/></r>",
       {R"(<i xmlns:p="urn:p" t="p:T"/>)"}},
      {"//n:c", "<r xmlns:p='urn:n'><p:c/><c/></r>", {R"(<p:c xmlns:p="urn:n"/>)"}},
      {"//c", "<r xmlns:p='urn:n'><p:c/></r>", {}},
      {"//*[name()='p:c']/text()", "<r><p:c>undeclared</p:c></r>", {"undeclared"}},
      {"//*[local-name()='c']/text()", "<r xmlns:p='u'><p:c>1</p:c></r>", {"1"}},
      {"/r/text()", "<!DOCTYPE r [<!ENTITY e 'own'>]><r>&e;</r>", {"own"}},
      {"/r",
       "<!DOCTYPE r [<!ENTITY t '&lt;t'><!ENTITY m '&t;<i/>'>]><r a='&t;'>&t;&t;&m;&m;&t;<j "
       "a='&t;'/></r>",
       {R"(<r a="&lt;t">&lt;t&lt;t&lt;t<i/>&lt;t<i/>&lt;t<j a="&lt;t"/></r>)"}},
      {"//n:c",
       "<!DOCTYPE r [<!ENTITY e '<p:c p:a=\"1\"><p:d/></p:c>'>]>"
       "<r xmlns:p='urn:other'>&e;<i xmlns:p='urn:n'>&e;</i>&e;</r>",
       {R"(<p:c p:a="1" xmlns:p="urn:n"><p:d/></p:c>)"}},
      {"/r/i",
       "<!DOCTYPE r [<!ENTITY e '<i/>'>]><r xmlns='urn:d'>&e;&e;</r>",
       {R"(<i xmlns="urn:d"/>)", R"(<i xmlns="urn:d"/>)"}},
      {"/r/text()", "<!DOCTYPE r SYSTEM 'absent.dtd'><r>x</r>", {"x"}},
      {"/r/text()", "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<r>a\r\nb</r>\r\n", {"a\nb"}},
      {"/r/text()", "<?xml version='1.0' encoding='UTF-16'?><r>é</r>", {"é"}},
      {"(/r/text())", "<?xml version='1.0' encoding='ISO-8859-1'?><r>é</r>", {"é"}},
  };
  for (const auto& [path, body, items] : cases) {
    EXPECT_EQ(itemsOf(path, textWith(body)), items) << path << " in " << body;
  }
}

TEST(XPath, ReadsBytesInTheEncodingThatTheyDeclare) {
  using namespace std::string_view_literals;
  for (const std::string_view body : {"<?xml version='1.0' encoding='ISO-8859-1'?><r>\xE9</r>"sv,
                                      "\xFF\xFE<\0r\0>\0\xE9\0<\0/\0r\0>\0"sv}) {
    EXPECT_THAT(itemsOf("/r/text()", Message(Bytes::copy(body), BodyType::kBytes)),
                ElementsAre("é"));
  }
}

TEST(XPath, MatchesVariablesAsText) {
  const std::string_view body = R"(<r><i k="a">1</i><i k="x' or '1'='1">2</i><j k="2">3</j></r>)";
  const struct {
    std::string_view path;
    std::string value;
    Texts items;
  } cases[] = {
      {"//i[@k='##v##']/text()", "a", {"1"}},
      {"//i[@k='##v##']/text()", "x' or '1'='1", {"2"}},
      {"//i[starts-with(@k, '##v##')]/text()", "x' or", {"2"}},
      {"/r/##v##/text()", "j", {"3"}},
      {"/r/##v##/text()", "*", {}},
      {"/r/i[##v##]/text()", "2", {"2"}},
      {"/r/i[##v##]/text()", "true()", {}},
      {"/r/*[@k = ##v##]/text()", "2.0", {"3"}},
      {"/r/*[@##v## = 'a']/text()", "k", {"1"}},
  };
  for (const auto& [path, value, items] : cases) {
    EXPECT_EQ(itemsOf(path, textWith(body, {{"v", value}})), items) << path << " with " << value;
  }
}

TEST(XPath, RefusesWrongPathsByName) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"//jar[", "\"//jar[\""},
      {"/a/p:b", "the prefix \"p\" is not bound"},
      {"//a[contain(., 'x')]", "did you mean \"contains\""},
      {"//a[$v]", "##name##"},
      {"/a/", "not an XPath 1.0 expression"},
      {"##path##", "whole path"},
      {repeated("(", 300) + "a" + repeated(")", 300), "nests more than 200"},
  };
  for (const auto& [path, problem] : cases) {
    EXPECT_THAT(itemsOf(path, textWith("<a/>")), ElementsAre(HasSubstr(problem))) << path;
  }
}

TEST(XPath, GivesTheValueOfAnyExpression) {
  const Message message = textWith("<r><i>a<b>b</b></i><i>4000000000</i></r>");
  const std::pair<std::string_view, std::optional<std::string_view>> cases[] = {
      {"/r/i", "ab"},
      {"/r/j", std::nullopt},
      {"count(//i)", "2"},
      {"//i[2] + 1", "4000000001"},
      {"count(//i) > 1", "true"},
      {"//j[1]", std::nullopt}};
  for (const auto& [path, value] : cases) {
    std::string scratch;
    EXPECT_EQ(*XPath::parse(path)->value(Message(message.body()), scratch), value) << path;
  }
}

std::string nested(size_t depth) {
  return repeated("<a>", depth) + "x" + repeated("</a>", depth);
}

std::string withAttributes(int count) {
  std::string text = "<a";
  while (count-- > 0) text += " k" + std::to_string(count) + "=''";
  return text + ">x</a>";
}

std::string expanding(int levels, size_t seedSize, size_t uses) {
  std::string text = "<!DOCTYPE a [<!ENTITY e0 '" + repeated("x", seedSize) + "'>";
  for (int level = 1; level <= levels; ++level) {
    text += "<!ENTITY e" + std::to_string(level) + " '" +
            repeated("&e" + std::to_string(level - 1) + ";", 10) + "'>";
  }
  return text + "]><a>" + repeated("&e" + std::to_string(levels) + ";", uses) + "</a>";
}

TEST(XPath, FailsMalformedDocumentsAndThosePastItsLimits) {
  const ScratchFolder folder;
  const std::string outside = folder.write("outside.txt", "from a file");
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "line 1, column 1: the body is empty"},
      {"<a>\n <b></a>", "line 2, column 9"},
      {"<a>x</a><a/>", "line 1, column 9"},
      {std::string("<a/>\0<b/>", 9), "a NUL follows"},
      {"<a>&nbsp;</a>", "nbsp"},
      {"<!DOCTYPE a [<!ENTITY e SYSTEM 'file://" + outside + "'>]><a>&e;</a>", "never read"},
      {nested(1025), "limit of 1024 levels"},
      {"<!DOCTYPE a [<!ENTITY e ''>]>" + nested(1025), "limit of 1024 levels"},
      {"<!DOCTYPE a [<!ENTITY e '" + nested(257) + "'>]><a>&e;</a>", "256 levels in an entity"},
      {"<!DOCTYPE a [<!ENTITY e '&f;'><!ENTITY f '&e;'>]><a>&e;</a>", "on entity expansion"},
      {withAttributes(2049), "limit of 2048 attributes"},
      {"<!DOCTYPE a [<!ENTITY e \"&#60;" + withAttributes(2049).substr(1) + "\">]><a>&e;</a>",
       "limit of 2048 attributes"},
      {"<!DOCTYPE a [<!ATTLIST a" + repeated(" k CDATA ''", 2049) + ">]><a/>",
       "limit of 2048 attributes"},
      {expanding(9, 3, 1), "on entity expansion"},
      {expanding(0, 50'000, 50'000), "on entity expansion"},
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const XPath path = *XPath::parse("//text()");
  for (const auto& [body, problem] : cases) {
    SCOPED_TRACE(body.substr(0, 100));
    EXPECT_THAT(selected(path, textWith(body)), ElementsAre(HasSubstr(problem)));
    if (body.size() < 100'000) {
      EXPECT_TRUE(isError(streamed(**path.stream({}, SIZE_MAX), body, random)));
    }
  }
  EXPECT_THAT(selected(path, textWith(nested(1024))), ElementsAre("x"));
  EXPECT_EQ(selected(path, textWith(expanding(0, 1000, 5000))).at(0).size(), 5'000'000U);
  EXPECT_THAT(selected(path, textWith(withAttributes(2048))), ElementsAre("x"));
}

TEST(XPath, KeepsItsLimitsOfDepthAndTextInADocumentThatDeclaresAnEntity) {
  const std::string declaration = "<!DOCTYPE a [<!ENTITY e 'v'>]>";
  const XPath path = *XPath::parse("//text()");
  EXPECT_THAT(selected(path, textWith(declaration + nested(1024))), ElementsAre("x"));
  // libxml2's own limit on one text is 10,000,000 bytes.
  const std::string half(6'000'000, 'x');
  const auto items = selected(path, textWith(declaration + "<a>" + half + "&e;" + half + "</a>"));
  EXPECT_TRUE(items == std::vector{half + "v" + half}) << items.at(0).substr(0, 200);
}

// libxml2 takes a text 4,000 bytes at a time. It reads the path in brackets, and the scanner the
// other.
TEST(XPath, GivesTheSameWhereverLibxml2sReadingBreaksOff) {
  for (const std::string_view piece :
       {"\r\n\r\n", "é東🚚", "&amp;&#233;", "<![CDATA[a\r\n]]]]>", "<!-- é\r\n -->", "]]>",
        "\xC3<b/>", "<p:name xmlns:p='urn:é' k='\r\n&lt;'>é</p:name >", "\r\n  <b/>"}) {
    for (const std::string_view padding : {"x", " ", "é"}) {
      for (size_t size = 7930; size < 8010; ++size) {
        const std::string body = "<a>" + std::string(size % padding.size(), 'x') +
                                 repeated(padding, size / padding.size()) + std::string(piece) +
                                 "</a>";
        const Message bytes(Bytes::copy(body), BodyType::kBytes);
        const Texts scanned = itemsOf("/a", bytes);
        ASSERT_EQ(isError(scanned), piece == "]]>" || piece.starts_with("\xC3<")) << piece << size;
        ASSERT_TRUE(itemsOf("(/a)", Message(bytes.body(), BodyType::kBytes)) == scanned)
            << piece << size;
      }
    }
  }
}

TEST(XPath, FailsRatherThanGiveSomeOfMoreNodesThanLibxml2CanHold) {
  const std::string group = "<c>" + repeated("<b/>", 1000) + "</c>";
  const Texts items = itemsOf("(/a/c/b)", textWith("<a>" + repeated(group, 10'500) + "</a>"));
  ASSERT_EQ(items.size(), 1);
  EXPECT_THAT(items[0], HasSubstr("limit of 10 million nodes"));
}

TEST(XPath, ChecksPrefixesOnlyWhenAsked) {
  const std::string_view body = "<r><i>1</i><p:c/></r>";
  EXPECT_THAT(itemsOf("/r/i", textWith(body)), ElementsAre("<i>1</i>"));
  EXPECT_THAT(itemsOf("/r/i", textWith(body), {.checkNamespaces = true}),
              ElementsAre(HasSubstr("prefix p")));
}

}  // namespace
}  // namespace millrace::test
