#include <fmt/core.h>
#include <gmock/gmock.h>

#include "bolts/action/format/substitution.h"
#include "tests/support/bolt_harness.h"
#include "tests/support/process.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace::test {
namespace {

using testing::HasSubstr;

std::string substitute(std::string_view written, std::string_view text) {
  const Result<Substitution> substitution = Substitution::parse(written);
  if (!substitution) return "refused: " + substitution.error().message;
  MarkedText in;
  MarkedText out;
  in.append(text, MarkedText::Source::kValue);
  const Result<> done = substitution->apply(in, out);
  return done ? std::string(out.view()) : "failed: " + done.error().message;
}

struct Case {
  std::string_view given;
  std::string_view input;
  std::string_view result;
};

TEST(Substitution, EditsAndComputes) {
  const Case cases[] = {
      {"s/a/b/", "aa", "ba"},
      {"s/a/b/g", "aa", "bb"},
      {"s/^$/none/", "", "none"},
      {"s/$/!/", "a\n", "a!\n"},
      {"s/x*/-/g", "aé", "-a-é-"},
      {"s/A.B/x/is", "a\nb", "x"},
      {"s/^/> /m", "a\nb", "> a\n> b"},
      {"s/a$/x/gm", "aa\n\na\n", "ax\n\nx\n"},
      {"s|/|\\||g", "a/b", "a|b"},
      {"s/\\//_/g", "a/b", "a_b"},
      {"s/\\\\/\\//g", "a\\b", "a/b"},
      {"s/(a)|(b)/[$1$2$3$&$0]/g", "ab", "[aaa][bbb]"},
      {"s/(a)/\\1${1}\\$1\\n$/", "a", "1${1}$1n$"},
      {"s/(\\w+) (\\w+)/\\u$1 \\U$2\\E \\lAB \\u\\L$2/", "élan viTal", "Élan VITAL aB Vital"},
      {"s/,/\\x09/g", "a,b", "a\tb"},
      {"s/\\x01/|/g", "a\1b", "a|b"},
      {"s/\\n/\\r\\n/g", "a\nb\n", "a\r\nb\r\n"},
      {"s/\\r\\n/\\n/g", "a\r\nb", "a\nb"},
      {"s//+=3/e", "9007199254740993", "9007199254740996"},
      {"s//-=0.5/e", "3", "2.5"},
      {"s//*=1000.0/e", "10000", "1.0E7"},
      {"s///=4/e", "-14", "-3"},
      {"s///=4.0/e", "14", "3.5"},
      {"s//%=4/e", "-14", "-2"},
      {"s//?=[0,100)15/e", "0", "15"},
      {"s//?=[0,100)15/e", "100", "100"},
      {"s//?=(,0.5]1/e", "0.25", "1.0"},
      {"s//:=abs/e", "-7", "7"},
      {"s//:=abs/e", "-7.50", "7.5"},
      {"s//:=sqrt/e", "16", "4.0"},
      {"s//:=exp/e", "0", "1.0"},
      {"s//:=log/e", "1", "0.0"},
      {"s//:=pow 3/e", "2", "8.0"},
      {"s//:=rand 1/e", "", "0"},
      {"s//:=UPPER/e", "straße", "STRASSE"},
      {"s//:=lower/e", "ÉA", "éa"},
      {"s//:=md5/e", "abc", "900150983cd24fb0d6963f7d28e17f72"},
      {"s//:=chop/e", "a\n\n", "a\n"},
      {"s//:=chop/e", "ab", "ab"},
      {"s//:=encode/e", "a b*~é&", "a+b*%7E%C3%A9%26"},
      {"s//:=decode/e", "a+b%2b%C3%A9", "a b+é"},
      {"s//:=eval/e", "7 / 2 + 1", "4"},
      {"s//:=eval/e", "3 > 2", "1"},
      {"s//:=eval/e", "3 > 2 ? 'y' : 'n'", "y"},
      {"s//:=replace/e", "a.b.c!.!$0", "a$0b$0c"},
      {"s//:=replace ::/e", "a!b::!::", "ab"},
      {"s//:=replace/e", "plain", "plain"},
      {"s//:=sub/e", "a1b2!(\\d)!<$1>", "a<1>b2"},
      {"s//:=gsub ;/e", "a1b2;\\d;!", "a!b!"},
      {"s//~=yyyy-MM-dd'T'HH:mm:ss.SSSXXX/e", "2023-11-14T23:13:20.005+01:00", "1700000000005"},
      {"s//~=EEE MMM d HH:mm:ss z yyyy/e", "Tue Nov 14 22:13:20 GMT 2023 more", "1700000000000"},
      {"s//~=yyyy-MM-dd HH:mm:ss z/e", "2023-11-14 23:13:20 CET", "1700000000000"},
      {"s//~=yyyy-MM-dd HH:mm:ss z/e", "2023-11-15 07:13:20 JST", "1700000000000"},
      {"s//~=yyyy-MM-dd HH:mm:ss z/e", "2023-11-14 16:13:20 CST", "1700000000000"},
      {"s//~=yyyy-MM-dd HH:mm:ss z/e", "2023-07-22 06:26:40 CEST", "1690000000000"},
      {"s//~=yyyy-MM-dd HH:mm:ss z/e", "2023-07-22 05:26:40 BST", "1690000000000"},
      {"s//~=u yyyy-MM-dd HH:mm:ss z/e", "2 2023-11-14 22:13:20 UTC", "1700000000000"},
  };
  for (const auto& [written, text, result] : cases) {
    EXPECT_EQ(substitute(written, text), result) << written;
  }
  const int64_t before = epochMilliseconds();
  EXPECT_GE(parseNumber<int64_t>(substitute("s//:=time/e", "")), before);
}

TEST(Substitution, RefusesOrFailsWithTheCause) {
  const Case cases[] = {
      {"a/b/c", "", "refused: bad substitution a/b/c: expected s/regex"},
      {"s/a/b", "", "expected s/regex"},
      {"s//b/", "", "the regex is empty"},
      {"s/(?<=a)b/c/", "", "look-behind"},
      {"s/a/b/q", "", "unknown flags"},
      {"s//^=1/e", "", "expected one of +="},
      {"s//+=one/e", "", "expected a whole number"},
      {"s///=0/e", "", "divides by zero"},
      {"s//?=15/e", "", "bad interval"},
      {"s//:=uper/e", "", "did you mean \"upper\""},
      {"s//:=pow/e", "", "expected a number"},
      {"s//:=md5 3/e", "", "takes no operand"},
      {"s//#=HH:mm:ss.SSSSSS/e", "", "write milliseconds as SSS"},
      {"s//#=uuuu-MM/e", "", "write the year as yyyy"},
      {"s//#=yyyy-MM-ddTHH/e", "", "write 'T' for the letter"},
      {"s//+=1/e", "1.5", "failed: s//+=1/e: expected a whole number, got \"1.5\""},
      {"s//+=1.0/e", "nan", "expected a number"},
      {"s//+=1/e", "9223372036854775807", "does not fit in 64 bits"},
      {"s///=-1/e", "-9223372036854775808", "does not fit in 64 bits"},
      {"s//?=[0,9]1/e", "", "expected a whole number"},
      {"s//:=sqrt/e", "-1", "no finite result"},
      {"s//:=log/e", "0", "no finite result"},
      {"s//:=decode/e", "100%", "two hex digits"},
      {"s//:=eval/e", "1 / 0", "division by zero"},
      {"s//:=sub/e", "a!(!b", "bad regex"},
      {"s//~=yyyy-MM-dd/e", "2023-02-31", "is not such a date"},
      {"s//#=yyyy/e", "9223372036854775807", "too far from 1970"},
  };
  for (const auto& [written, text, why] : cases) {
    EXPECT_THAT(substitute(written, text), HasSubstr(why)) << written;
  }
}

std::string formatter(std::string_view operations, std::string_view rest = "") {
  return fmt::format("{{type: action, Ruleset: [{{Name: r, FormatterArgument: [{}], {}}}]}}",
                     operations, rest);
}

TEST(Substitution, DatesAreInTheLocalZone) {
  const ScratchFolder folder;
  const std::string file = folder.write("node.yaml", formatter(R"(
      {FieldName: a, Template: '1700000000005', Substitution: 's//#=EEE, d MMM yyyy h:mm:ss.SSS a Z/e'},
      {FieldName: b, Template: 2023/11/15 07:13, Substitution: s//~=yyyy/MM/dd HH:mm/e})"));
  EXPECT_THAT(runMillrace({"try", file}, {.input = "{}", .environment = {"TZ=Asia/Tokyo"}}).out,
              HasSubstr(R"({"a":"Wed, 15 Nov 2023 7:13:20.005 AM +0900","b":"1699999980000"})"));
}

TEST(Substitution, DatesNameTheZoneAndTheWeekdayAsJavaDoes) {
  const ScratchFolder folder;
  const std::string file = folder.write("node.yaml", formatter(R"(
      {FieldName: a, Template: '1700400000000', Substitution: 's//#=u z/e'},
      {FieldName: b, Template: '1690200000000', Substitution: 's//#=uu z/e'})"));
  for (const auto& [zone, dates] : {std::pair("TZ=Europe/Paris", R"({"a":"7 CET","b":"01 CEST"})"),
                                    {"TZ=Europe/London", R"({"a":"7 GMT","b":"01 BST"})"},
                                    {"TZ=America/Chicago", R"({"a":"7 CST","b":"01 CDT"})"},
                                    {"TZ=Asia/Tokyo", R"({"a":"7 JST","b":"01 JST"})"},
                                    {"TZ=Etc/UTC", R"({"a":"7 UTC","b":"01 UTC"})"}}) {
    EXPECT_THAT(runMillrace({"try", file}, {.input = "{}", .environment = {zone}}).out,
                HasSubstr(dates));
  }
}

// The new message as a JSON line, or the reason for the failure.
std::string formatted(const std::string& definition, std::string_view input) {
  const FeedResult result = BoltHarness(definition).feedJsonLine(input);
  std::string line;
  appendJsonLine(line, result.outputs.back().message);
  return result.outputs.back().stream + " " + line;
}

TEST(Formatter, SetsHeadersPropertiesAndBodies) {
  constexpr std::string_view kMap = R"({"body":{"k":"v","n":1}})";
  const Case cases[] = {
      {"{FiledName: a, Template: ['##x##', '-', '##body##']}",
       R"({"properties":{"x":1},"body":"b"})", R"({"x":1,"a":"1-b"})"},
      {"{FieldName: a, Template: 1}, {FieldName: a, Template: '##a####a##'}", "{}", R"("a":"11")"},
      {"{FieldName: a, Template: [x, '', y], Substitution: [s/x/1/, s/1/2/, '', s/y/3/]}", "{}",
       R"("a":"23")"},
      {"{FieldName: a, Template: [x, null], Substitution: [null, s/x/1/]}", "{}", R"("a":"1")"},
      {"{FieldName: a, Template: ['']}", R"({"properties":{"a":"old"}})", R"("a":"")"},
      {"{FieldName: a, Template: ['#', '#x##']}", R"({"properties":{"x":1}})", R"("a":"##x##")"},
      {"{FieldName: a, Substitution: s//+=1/e}", R"({"properties":{"a":1}})", R"("a":2})"},
      {"{FieldName: a, DataType: int, Template: '007'}", R"({"properties":{"a":""}})",
       R"("a":"007")"},
      {"{FieldName: a, DataType: float, Template: 0.1}", "{}", R"("a":0.1})"},
      {"{FieldName: a, DataType: char, Template: xy}", "{}", R"("a":"xy")"},
      {"{FieldName: JMSType, DataType: int, Substitution: s/^/re-/}",
       R"({"headers":{"JMSType":"t"}})", R"("JMSType":"re-t")"},
      {"{FieldName: JMSPriority, Substitution: s//+=1/e}", "{}", R"("JMSPriority":5)"},
      {"{FieldName: body, Template: '##body##!'}", R"({"properties":{"body":"p"},"body":"b"})",
       R"("body":"p!")"},
      {"{FieldName: body, Substitution: s/a/b/}", R"({"body_base64":"/2E="})",
       R"("body_base64":"/2I=")"},
      {"{FieldName: body, MapKey: k, Template: new}", R"({"body":"old"})", R"("body":"new")"},
      {"{FieldName: body, MapKey: n, Substitution: s//+=1/e}", kMap, R"({"k":"v","n":2})"},
      {"{FieldName: body, MapKey: c, DataType: char, Template: éa}", kMap, R"("n":1,"c":"é"})"},
      {"{FieldName: body, Template: skipped}, {FieldName: a, Template: '[##body##]'}", kMap,
       R"({"a":"[]"},"body":{"k":"v","n":1})"},
  };
  for (const auto& [operations, input, part] : cases) {
    EXPECT_THAT(formatted(formatter(operations), input),
                testing::AllOf(testing::StartsWith("done"), HasSubstr(part)))
        << operations;
  }
}

TEST(Formatter, AnErrorSendsTheOriginalToFailureAndNoCopy) {
  const Case cases[] = {
      {"{FieldName: n, DataType: int, Template: x}", "{}", "cannot set n: expected a whole number"},
      {"{FieldName: n, DataType: byte, Template: 128}", "{}", "from -128 to 127"},
      {"{FieldName: JMSPriority, Template: '##p##'}", R"({"properties":{"p":10}})", "from 0 to 9"},
      {"{FieldName: n, MapKey: k, Template: '##body##'}", R"({"body":{}})", "has no entry \"k\""},
      {"{FieldName: n, Template: '##body##'}", R"({"body_base64":"/w=="})", "UTF-8"},
      {"{FieldName: body, Substitution: 's//:=decode/e'}", R"({"body":"%FF"})", "UTF-8"},
      {"{FieldName: body, Template: x}", R"({"type":"object"})", "object message holds no text"},
  };
  for (const auto& [operation, input, why] : cases) {
    BoltHarness bolt(formatter("{FieldName: early, Template: x}, " + std::string(operation)));
    const FeedResult result = bolt.feedJsonLine(input);
    ASSERT_THAT(result.streams(), testing::ElementsAre("failure")) << operation;
    EXPECT_THAT(result.outputs[0].message.headers().failure.str(), HasSubstr(why));
    EXPECT_EQ(result.outputs[0].message.property("early"), nullptr);
  }
}

TEST(Formatter, ValuesStayText) {
  constexpr std::string_view kMessage =
      R"({"properties":{"v":"a<\"&","q":"it's","bang":"x!y.","dot":".","ref":"$0","sum":"1) * (0",)"
      R"("minus":-2},"body":"<b/>"})";
  const Case cases[] = {
      {"Template: ' <m>##v####body##</m>'", "", " <m>a&lt;&quot;&amp;<b/></m>"},
      {R"(Template: '{"v":"##v##"}')", "", R"({"v":"a<\"&"})"},
      {R"(Template: '[{"v":"##v##"}]')", "", R"([{"v":"a<\"&"}])"},
      {"Template: '[##v##] <m>'", "", "[a<\"&] <m>"},
      {"Template: '<##v##', Escape: none", "Escape: json", "<a<\"&"},
      {"Template: '##v##'", "Escape: json", R"(a<\"&)"},
      {"Template: ['<m>', '##v##', '</m>'], Substitution: ['', 's//:=upper/e']", "",
       "<m>A&lt;&quot;&amp;</m>"},
      {"Template: '<m>##v##</m>', Substitution: 's|a(<)|<i>$1</i>|'", "",
       "<m><i>&lt;</i>&quot;&amp;</m>"},
      {"Template: '##bang##!y!z', Substitution: 's//:=replace/e'", "", "x!z."},
      {"Template: '##bang##!##dot##!##ref##', Substitution: 's//:=gsub/e'", "", "x!y$0"},
      {R"(Template: "'##q##' == 'x' ? 'no' : '##q##'", Substitution: 's//:=eval/e')", "", "it's"},
      {"Template: '3 - ##minus##', Substitution: 's//:=eval/e'", "", "5"},
  };
  for (const auto& [keys, rest, body] : cases) {
    BoltHarness bolt(formatter(fmt::format("{{FieldName: body, {}}}", keys), rest));
    EXPECT_THAT(bolt.feedJsonLine(kMessage).bodies("done"), testing::ElementsAre(body)) << keys;
  }
  EXPECT_THAT(
      formatted(formatter("{FieldName: n, Template: '(##sum##)*3', Substitution: 's//:=eval/e'}"),
                kMessage),
      HasSubstr("expected a number"));
}

// A piece with an edit is put together in another way, which copies every value as it goes.
TEST(Formatter, FillsATemplateAlikeWithAndWithoutAnEdit) {
  constexpr std::string_view kProperties =
      R"("properties":{"n":7,"long":9007199254740993,"real":0.1,"s":"é<\"","none":null})";
  constexpr std::string_view kTemplate =
      "##n##,##long####s####JMSPriority##é##real####none####absent####body####n####body##";
  for (const std::string_view body : {R"("body":"é&")", R"("body":"")", R"("body_base64":"w6k=")",
                                      R"("body_base64":"/w==")", R"("body":[1,"<"])"}) {
    const std::string input = fmt::format("{{{},{}}}", kProperties, body);
    for (const std::string_view field : {"body", "p"}) {
      for (const std::string_view escape : {"none", "xml", "json"}) {
        const std::string keys =
            fmt::format("FieldName: {}, Escape: {}, Template: '{}'", field, escape, kTemplate);
        EXPECT_EQ(formatted(formatter("{" + keys + "}"), input),
                  formatted(formatter("{" + keys + ", Substitution: s/never/x/}"), input));
      }
    }
  }
  EXPECT_THAT(formatted(formatter(fmt::format("{{FieldName: body, Template: '{}'}}", kTemplate)),
                        fmt::format(R"({{{},"body":"b"}})", kProperties)),
              HasSubstr(R"("body":"7,9007199254740993é<\"4é0.1b7b")"));
}

TEST(Formatter, TakesAsTextACharacterThatTwoPartsShare) {
  const std::string halves =
      "{FieldName: p, Template: ['[', '##c3##', '##a9##', ']'], "
      "Substitution: ['', 's//:=decode/e', 's//:=decode/e']}";
  EXPECT_THAT(formatted(formatter(halves), R"({"properties":{"c3":"%C3","a9":"%A9"}})"),
              HasSubstr(R"("p":"[é]")"));
  EXPECT_THAT(formatted(formatter(halves), R"({"properties":{"c3":"%A9","a9":"%C3"}})"),
              HasSubstr("UTF-8"));
}

TEST(Formatter, MistakesAreNamedAtLoad) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"{Template: x}", "\"FieldName\" is missing"},
      {"{FieldName: JMSTyp, Template: x}", "did you mean \"JMSType\""},
      {"{FieldName: JMSFamily, Template: x}", "can't be set"},
      {"{FieldName: a, Template: x, DataType: text}", "DataType"},
      {"{FieldName: a, Template: x, Escape: html}", "Escape"},
      {"{FieldName: a, Substitution: ['s/(/x/']}", "bad regex"},
      {"{FieldName: a}", "does nothing"},
      {"{FieldName: b, Template: ##a##\n}", "in quotes if it begins with #"},
  };
  for (const auto& [operation, problem] : cases) {
    EXPECT_THAT(problemsOf(formatter(operation)), HasSubstr(problem)) << operation;
  }
}

}  // namespace
}  // namespace millrace::test
