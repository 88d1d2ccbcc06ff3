#include <gmock/gmock.h>

#include "tests/support/bolt_harness.h"
#include "topology/message/field.h"

namespace millrace::test {
namespace {

using testing::HasSubstr;

std::string topology(const std::string& spout, const std::string& sink = "queue: out") {
  return "name: t\nspouts: [{id: in, type: jms, url: localhost, " + spout +
         "}]\nbolts: [{id: out, type: jms, url: localhost, " + sink +
         "}]\nstreams: [{from: in, to: out}]\n";
}

std::string fieldOf(const Message& message, std::string_view name) {
  std::string scratch;
  return std::string(Field(name).text(message, scratch).value_or("(unset)"));
}

TEST(JmsKeys, MistakesAreNamedWithTheirFix) {
  const std::pair<std::string, std::string> cases[] = {
      {topology("attempts: 2"), "give either `queue` or `topic`"},
      {topology("queue: q, acknowledge: CLIENT_ACKNOWLEGE"), "CLIENT_ACKNOWLEDGE"},
      {topology("queue: q, deadLetter: q"), "must differ from `queue`"},
      {topology("queue: q, durable: false"), "only for a `topic`"},
      {topology("topic: t, distributed: true, shared: false"), "each task would get every message"},
      {topology("queue: q, password: p"), "a password needs a user"},
      {topology("queue: q, tls: {ca: ca.pem}"), "write amqps://"},
      {topology("queue: q, fields: {a: b}"), "needs `tupleProducer: json` or `xml`"},
      {topology("queue: q, tupleProducer: xml"), "needs `fields`"},
      {topology("queue: q, tupleProducer: xml, fields: {a: 'x['}"), "fields.a"},
      {topology("queue: q", "create: true"), "a destination is needed"},
      {topology("queue: q", "queue: a, topic: b"), "not both"}};
  for (const auto& [definition, complaint] : cases) {
    EXPECT_THAT(problemsOf(definition), HasSubstr(complaint));
  }
  EXPECT_EQ(problemsOf(topology("topic: t, acknowledge: dups-ok-acknowledge")), "");
}

TEST(TupleProducers, SetNamedFieldsFromJsonOrXml) {
  const std::pair<std::string, std::string> cases[] = {
      {"json, fields: {id: $.order.id, JMSType: order.kind, gone: $.none}",
       R"({\"order\": {\"id\": 9007199254740993, \"kind\": \"rush\"}})"},
      {"xml, namespaces: {o: 'urn:o'}, fields: {id: /o:order/@id, JMSType: //kind, gone: /none}",
       R"(<p:order xmlns:p='urn:o' id='9007199254740993'><kind>rush</kind></p:order>)"}};
  for (const auto& [keys, body] : cases) {
    BoltHarness flow(topology("queue: q, tupleProducer: " + keys));
    const Message tuple =
        flow.feedJsonLine(R"({"properties": {"gone": 1, "kept": 2}, "body": ")" + body + "\"}")
            .on("out")
            .at(0);
    EXPECT_EQ(fieldOf(tuple, "id"), "9007199254740993");
    EXPECT_EQ(fieldOf(tuple, "JMSType"), "rush");
    EXPECT_EQ(fieldOf(tuple, "gone"), "(unset)");
    EXPECT_EQ(fieldOf(tuple, "kept"), "2");
    const Message letter = flow.feedText("{<").on("dead-letter").at(0);
    EXPECT_THAT(fieldOf(letter, "millrace_reason"), HasSubstr("the field id: "));
  }
}

TEST(TupleProducers, GiveTheMqHeaderDocument) {
  BoltHarness flow(topology("queue: q, tupleProducer: mq_header, mqHeader: {field: doc}"));
  const Message tuple =
      flow.feedJsonLine(R"({"headers": {"JMSType": "a<b"}, "body": "text"})").on("out").at(0);
  EXPECT_THAT(fieldOf(tuple, "doc"), HasSubstr("JMSType>a&lt;b<"));
  EXPECT_EQ(tuple.body(), "text");
}

}  // namespace
}  // namespace millrace::test
