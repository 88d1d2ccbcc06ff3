#include "formats/mq_header.h"

#include <gmock/gmock.h>
#include <libxml/xmlschemas.h>

#include "formats/xml/parser.h"
#include "tests/support/process.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

using testing::HasSubstr;

constexpr std::string_view kFull =
    R"({"type":"text","headers":{"JMSType":"a<b","JMSMessageID":"ID:1","JMSCorrelationID":"",)"
    R"("JMSDestination":"orders","JMSReplyTo":"replies","JMSPriority":7,"JMSDeliveryMode":1,)"
    R"("JMSTimestamp":1700000000000,"JMSExpiration":1700000060000,"JMSXDeliveryCount":3,)"
    R"("JMSXGroupID":"g","JMSXGroupSeq":2},"properties":{"q\"&":" x\r\n</property>","é":""},)"
    R"("body":""})"
    "\n";

bool isValid(std::string_view document) {
  const std::string path = test::projectFile("tests/formats/mq_header.xsd");
  xmlSchemaParserCtxt* parser = xmlSchemaNewParserCtxt(path.c_str());
  xmlSchema* schema = xmlSchemaParse(parser);
  xmlSchemaValidCtxt* validator = xmlSchemaNewValidCtxt(schema);
  const auto tree = xml::parseTree(document, xml::Encoding::kUtf8);
  const bool valid = tree && xmlSchemaValidateDoc(validator, (*tree)->document) == 0;
  xmlSchemaFreeValidCtxt(validator);
  xmlSchemaFree(schema);
  xmlSchemaFreeParserCtxt(parser);
  return valid;
}

std::string lineOf(const Message& message) {
  std::string line;
  appendJsonLine(line, message);
  return line;
}

TEST(MqHeader, IsValidForAnyMessage) {
  for (const std::string_view line :
       {kFull, std::string_view("{}"), std::string_view(R"({"properties":{"\u0001":"\u0000"}})")}) {
    EXPECT_TRUE(isValid(mqHeaderOf(*parseJsonLine(line)).body())) << line;
  }
  EXPECT_FALSE(isValid("<mq_header/>"));
}

TEST(MqHeader, GivesHeadersExtensionsAndProperties) {
  const std::string document = mqHeaderOf(*parseJsonLine(kFull)).body().str();
  for (const std::string_view part :
       {"<JMSDeliveryMode>1</JMSDeliveryMode>", "<JMSRedelivered>true</JMSRedelivered>",
        "<JMSType>a&lt;b</JMSType>", R"(<JMSHeaderExtension name="JMSXGroupID">g<)",
        R"(<property name="é"></property>)"}) {
    EXPECT_THAT(document, HasSubstr(part));
  }
  EXPECT_THAT(mqHeaderOf(Message()).body().str(), HasSubstr(R"(<JMSType xsi:nil="true"/>)"));
}

TEST(MqHeader, ReadsBackWhatItWrote) {
  for (const std::string_view line : {kFull, std::string_view("{}")}) {
    const Message original = *parseJsonLine(line);
    Message restored;
    ASSERT_TRUE(applyMqHeader(mqHeaderOf(original).body(), restored));
    EXPECT_EQ(lineOf(restored), lineOf(original));
  }
}

TEST(MqHeader, ReadsAnotherWritersDocumentAndLeavesTheRest) {
  Message message = *parseJsonLine(R"({"headers":{"JMSType":"kept"},"properties":{"n":5,"m":5}})");
  ASSERT_TRUE(applyMqHeader(R"(<?xml version="1.0"?>
      <h:mq_header xmlns:h="urn:any">
        <h:jms_header>
          <h:JMSDeliveryMode>NON_PERSISTENT</h:JMSDeliveryMode><h:JMSPriority> 9 </h:JMSPriority>
          <h:JMSTimestamp/><h:JMSHeaderExtension name="JMS_Vendor">v</h:JMSHeaderExtension>
        </h:jms_header>
        <h:user_property>
          <h:property name="n">5</h:property><h:property name="m"><![CDATA[<6>]]></h:property>
        </h:user_property>
      </h:mq_header>)",
                            message));
  EXPECT_THAT(lineOf(message),
              HasSubstr(R"({"JMSType":"kept","JMSPriority":9,"JMSDeliveryMode":1},)"
                        R"("properties":{"n":5,"m":"<6>","JMS_Vendor":"v"})"));
}

TEST(MqHeader, ABadDocumentChangesNothing) {
  const auto withHeaders = [](const std::string& rest) {
    return "<mq_header><jms_header><JMSType>new</JMSType>" + rest + "</jms_header></mq_header>";
  };
  const std::pair<std::string, std::string_view> cases[] = {
      {"<mq_header>", "line 1"},
      {"<order/>", "expected <mq_header>"},
      {"<mq_header><body/></mq_header>", "not <body>"},
      {"<mq_header><user_property><property/></user_property></mq_header>", "name="},
      {withHeaders("<JMSPriority>12</JMSPriority>"), "from 0 to 9"},
      {withHeaders("<JMSTyp>x</JMSTyp>"), "did you mean \"JMSType\""},
  };
  for (const auto& [document, why] : cases) {
    Message message;
    const Result<> applied = applyMqHeader(document, message);
    ASSERT_FALSE(applied) << document;
    EXPECT_THAT(applied.error().message, HasSubstr(why));
    EXPECT_FALSE(message.headers().type.isSet());
  }
}

}  // namespace
}  // namespace millrace
