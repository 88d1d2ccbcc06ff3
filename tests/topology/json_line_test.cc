#include "topology/message/json_line.h"

#include <gmock/gmock.h>

namespace millrace {
namespace {

std::string rewritten(std::string_view line) {
  const Result<Message> message = parseJsonLine(line);
  if (!message) return message.error().message;
  std::string out;
  appendJsonLine(out, *message);
  return out;
}

std::string lineWith(std::string_view type, std::string_view rest) {
  return R"({"type":")" + std::string(type) + R"(","headers":{"JMSPriority":4},"properties":{})" +
         std::string(rest) + "}\n";
}

TEST(JsonLine, WritesBackWhatItRead) {
  const std::string full =
      R"({"type":"text","headers":{"JMSType":"t","JMSMessageID":"ID:1","JMSPriority":9,)"
      R"("JMSDeliveryMode":1,"JMSTimestamp":1700000000000},"properties":{"s":"7","i":7,)"
      R"("l":9007199254740993,"d":2.5,"b":true,"n":null},"body":"é\n\"\\\u0000"})"
      "\n";
  const std::string lines[] = {
      full,
      lineWith("bytes", R"(,"body_base64":"AP+A")"),
      lineWith("bytes", R"(,"body_base64":"/w==")"),
      lineWith("bytes", R"(,"body":"plain")"),
      lineWith("map", R"(,"body":{"z":1,"a":"x"})"),
      lineWith("stream", R"(,"body":[1,"x",false])"),
      lineWith("none", ""),
  };
  for (const std::string& line : lines) EXPECT_EQ(rewritten(line), line);
}

TEST(JsonLine, EveryKeyIsOptional) {
  const std::pair<std::string_view, std::string> cases[] = {
      {"{}", lineWith("text", R"(,"body":"")")},
      {"\xEF\xBB\xBF { \"Body\": \"x\", \"headers\": null }\r", lineWith("text", R"(,"body":"x")")},
      {R"({"body":{"a":1,"a":2}})", lineWith("map", R"(,"body":{"a":2})")},
      {R"({"headers":{"JMSPriority":4.0}})", lineWith("text", R"(,"body":"")")},
      {R"({"type":"map"})", lineWith("map", R"(,"body":{})")},
      {R"({"body_base64":"aGk"})", lineWith("bytes", R"(,"body":"hi")")},
      {R"({"stream":"done","error":"e","body":"\ud83d\ude00"})",
       lineWith("text", R"(,"body":"😀")")},
  };
  for (const auto& [given, written] : cases) EXPECT_EQ(rewritten(given), written) << given;
}

TEST(JsonLine, NamesWhatIsWrong) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"<order/>", "not valid JSON at column 1"},
      {R"({"body":"a"} x)", "column 14"},
      {"{}\r{}\r", "CR alone"},
      {"[1]", "expected a JSON object"},
      {R"({"bdy":"x"})", "did you mean \"body\""},
      {R"({"type":"txet"})", "did you mean \"text\""},
      {R"({"headers":{"JMSPriority":10}})", "from 0 to 9"},
      {R"({"headers":{"region":"eu"}})", "\"region\" is not a header"},
      {R"({"properties":{"a":[1]}})", "\"a\" must be a string, a number"},
      {R"({"body":{"a":{}}})", "give a JSON document as a string"},
      {R"({"type":"map","body":"x"})", "must be an object"},
      {R"({"body":"a","body_base64":"YQ=="})", "given twice"},
      {R"({"body_base64":"a=b="})", "not valid base64"},
      {R"({"type":"text","body_base64":"/w=="})", "not UTF-8"},
      {"{\"body\":\"\xE9\"}", "not UTF-8"},
      {"\xFF\xFE{", "UTF-16"},
  };
  for (const auto& [line, why] : cases) {
    EXPECT_FALSE(parseJsonLine(line)) << line;
    EXPECT_THAT(rewritten(line), testing::HasSubstr(why));
  }
}

}  // namespace
}  // namespace millrace
