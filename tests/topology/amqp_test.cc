#include <gmock/gmock.h>

#include <random>

#include "topology/amqp/connection_settings.h"
#include "topology/amqp/destination.h"
#include "topology/message/amqp_message.h"
#include "topology/message/json_line.h"

namespace millrace::amqp {
namespace {

using namespace std::string_literals;
using testing::EndsWith;
using testing::HasSubstr;

std::string sized(char code, const std::string& content) {
  return std::string{code, static_cast<char>(content.size())} + content;
}
std::string compound(char code, char count, const std::string& content) {
  return sized(code, count + content);
}
std::string section(char code, const std::string& content) {
  return "\x00\x53"s + code + content;
}
std::string data(const std::string& bytes) {
  return section('\x75', sized('\xa0', bytes));
}
std::string value(const std::string& encoded) {
  return section('\x77', encoded);
}
std::string contentType(const std::string& type) {
  return section('\x73', compound('\xc0', 7, std::string(6, '\x40') + sized('\xa3', type)));
}
std::string jmsType(char number) {
  return section('\x72',
                 compound('\xc1', 2, sized('\xa3', "x-opt-jms-msg-type") + '\x51' + number));
}

Result<Message> decoded(const std::string& wire) {
  return decodeMessage(Bytes::copy(wire));
}

std::string encoded(const Message& message, const Envelope& envelope = {}) {
  std::string head;
  const std::string_view tail = encodeMessage(message, envelope, head);
  return head.append(tail);
}

std::string shown(const Message& message) {
  std::string line;
  appendJsonLine(line, message);
  return line;
}

TEST(AmqpMessage, ReadsEachBodyAndSendsItOnAsItCame) {
  const std::string list = compound('\xc0', 1, "\x41");
  const std::string map = compound('\xc1', 2, sized('\xa1', "k") + "\x41");
  const struct {
    std::string name, head, body;
    BodyType type;
    std::string reads;
  } cases[] = {
      {"string", "", value(sized('\xa1', "hi")), BodyType::kText, "hi"},
      {"null", "", value("\x40"), BodyType::kText, ""},
      {"data", "", data("hi"), BodyType::kBytes, "hi"},
      {"binary value", "", value(sized('\xa0', "hi")), BodyType::kBytes, "hi"},
      {"two sections", "", data("h") + data("i"), BodyType::kBytes, "hi"},
      {"footer", "", data("hi") + section('\x78', map), BodyType::kBytes, "hi"},
      {"JSON data", contentType("application/json"), data("{}"), BodyType::kText, "{}"},
      {"Latin-1", contentType("Text/XML; charset=\"ISO-8859-1\""), data("Malm\xf6"),
       BodyType::kText, "Malmö"},
      {"unknown charset", contentType("text/plain;charset=none"), data("a"), BodyType::kBytes, "a"},
      {"text that is not", contentType("text/plain"), data("\xff"), BodyType::kBytes, "\xff"},
      {"Java object", contentType(std::string(kJavaObjectType)), data("\xac\xed"),
       BodyType::kObject, "\xac\xed"},
      {"map", jmsType(2), value(map), BodyType::kMap, map},
      {"stream", jmsType(4), section('\x76', list), BodyType::kStream, list},
      {"a number", "", value("\x54\x07"), BodyType::kObject, "\x54\x07"},
      {"no body", jmsType(0), "", BodyType::kNone, ""},
  };
  for (const auto& [name, head, body, type, reads] : cases) {
    const Result<Message> message = decoded(head + body);
    ASSERT_TRUE(message) << name << ": " << message.error().message;
    EXPECT_EQ(message->type(), type) << name;
    EXPECT_EQ(message->body().view(), reads) << name;
    EXPECT_THAT(encoded(*message), EndsWith(body)) << name;
    EXPECT_EQ(shown(*decoded(encoded(*message))), shown(*message)) << name;
  }
}

TEST(AmqpMessage, ANewBodyDoesNotKeepTheOldOnesCharset) {
  Message message = *decoded(contentType("text/xml;charset=ISO-8859-1") + data("Malm\xf6"));
  message.setBody(Bytes::literal("Malmö!"), BodyType::kText);
  EXPECT_EQ(decoded(encoded(message))->body().view(), "Malmö!");
}

TEST(AmqpMessage, IdsKeepTheirWireType) {
  const std::pair<std::string, std::string> cases[] = {
      {sized('\xa1', "ID:a"), "ID:a"},
      {sized('\xa1', "plain"), "plain"},
      {sized('\xa1', "ID:AMQP_ULONG:1"), "ID:AMQP_STRING:ID:AMQP_ULONG:1"},
      {"\x80\x01\x00\x00\x00\x00\x00\x00\x00"s, "ID:AMQP_ULONG:72057594037927936"},
      {sized('\xa0', "\x01\xab"), "ID:AMQP_BINARY:01AB"},
      {"\x98" + std::string(16, '\x1f'), "ID:AMQP_UUID:1f1f1f1f-1f1f-1f1f-1f1f-1f1f1f1f1f1f"}};
  for (const auto& [wire, id] : cases) {
    const Message message = *decoded(section('\x73', compound('\xc0', 1, wire)));
    EXPECT_EQ(message.headers().messageId.view(), id);
    EXPECT_THAT(encoded(message), HasSubstr(wire)) << id;
  }
}

TEST(AmqpMessage, ReadsTheKindOfReplyToAsOlderClientsGiveIt) {
  const std::string entry = sized('\xa3', "x-opt-reply-type") + sized('\xa1', "topic,temporary");
  EXPECT_EQ(decoded(section('\x72', compound('\xc1', 2, entry)))->headers().replyToKind,
            DestinationKind::kTemporaryTopic);
}

TEST(AmqpMessage, PropertiesOfTypesThatJmsLacksSurviveAChange) {
  const std::string unsignedEntry = sized('\xa1', "u") + "\x52\x07";
  const std::string listEntry = sized('\xa1', "l") + compound('\xc0', 1, "\x41");
  Message message = *decoded(section('\x74', compound('\xc1', 4, unsignedEntry + listEntry)));
  message.setProperty(Bytes::literal("new"), Value::boolean(true));
  EXPECT_THAT(encoded(message), HasSubstr(unsignedEntry + listEntry));
}

TEST(AmqpMessage, SaysWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {value("\xa1\x09hi"), "no whole section at byte 0"},
      {data("a") + "junk", "no whole section at byte 6"},
      {value(sized('\xa1', "\xff")), "not UTF-8"},
      {value("\x40") + value("\x40"), "value section is out of place"},
      {section('\x75', "\x41"), "data section holds the wrong type"},
      {value(compound('\xc0', 3, "\x41")), "malformed"},
      {jmsType(6), "not a number from 0 to 5"}};
  for (const auto& [wire, complaint] : cases) {
    const Result<Message> message = decoded(wire);
    ASSERT_FALSE(message) << complaint;
    EXPECT_THAT(message.error().message, HasSubstr(complaint));
  }
}

TEST(AmqpMessage, DamagedBytesAreRefusedOrCanBeSentOn) {
  const Message whole = *parseJsonLine(
      R"({"type": "map", "headers": {"JMSType": "t", "JMSMessageID": "ID:1", "JMSReplyTo": "r"},
          "properties": {"a": 1, "b": "text", "c": 2.5}, "body": {"k": "v", "n": null}})");
  ASSERT_EQ(shown(*decoded(encoded(whole))), shown(whole));
  std::seed_seq seed{4};
  std::mt19937 random(seed);
  int refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string wire = encoded(whole);
    wire[random() % wire.size()] = static_cast<char>(random());
    if (round % 4 == 0) wire.resize(random() % wire.size());
    const Result<Message> message = decoded(wire);
    refused += message ? 0 : 1;
    if (!message) continue;
    const Result<Message> again = decoded(encoded(*message));
    ASSERT_TRUE(again) << "round " << round << ": " << again.error().message;
    ASSERT_EQ(again->body(), message->body()) << "round " << round;
  }
  EXPECT_GT(refused, 5000);
  EXPECT_LT(refused, 19'000);
}

TEST(BrokerUrl, ReadsEachPart) {
  const BrokerUrl url = *BrokerUrl::parse(" AMQPS://a%40b:p@ss:w@[::1]/%2Fhost ");
  EXPECT_EQ(std::tie(url.secure, url.user, url.password, url.virtualHost),
            std::tuple(true, "a@b", "p@ss:w", "/host"));
  EXPECT_EQ(url.address(), "[::1]:5671");
  EXPECT_EQ(BrokerUrl::parse("localhost")->address(), "localhost:5672");
  for (const char* wrong :
       {"", "tcp://u:secret@host", "amqp://u:secret@host:99999", "amqp://h?x=1"}) {
    const Result<BrokerUrl> parsed = BrokerUrl::parse(wrong);
    ASSERT_FALSE(parsed) << wrong;
    EXPECT_THAT(parsed.error().message, testing::Not(HasSubstr("secret")));
  }
}

TEST(ConnectionSettings, APasswordGoesUnencryptedOnlyToLoopbackOrByConsent) {
  const std::tuple<const char*, bool, bool> cases[] = {
      {"amqp://u:p@127.0.0.1", false, true},
      {"amqp://u:p@localhost", false, true},
      {"amqp://u:p@[::1]", false, true},
      {"amqps://u:p@broker.invalid", false, true},
      {"amqp://u:p@broker.invalid", true, true},
      {"amqp://u:p@broker.invalid", false, false},
      {"amqp://u:p@127.0.0.1.invalid", false, false}};
  for (const auto& [url, consent, usable] : cases) {
    const ConnectionSettings settings{.urls = {*BrokerUrl::parse(url)},
                                      .allowPlaintextPassword = consent};
    EXPECT_EQ(static_cast<bool>(settings.checkUse()), usable) << url;
  }
}

TEST(Destination, TakesEachBrokersForm) {
  const Destination topic{"t", DestinationKind::kTopic};
  const Destination fromMessageData{"/exchanges/x", DestinationKind::kQueue, false};
  const std::tuple<Destination, Dialect, const char*> cases[] = {
      {{"a b/c"}, Dialect::kRabbitMq, "/queues/a%20b%2Fc"},
      {topic, Dialect::kRabbitMq, "/exchanges/amq.topic/t"},
      {{"/exchanges/x/key"}, Dialect::kRabbitMq, "/exchanges/x/key"},
      {fromMessageData, Dialect::kRabbitMq, "/queues/%2Fexchanges%2Fx"},
      {{"q"}, Dialect::kActiveMqClassic, "queue://q"},
      {topic, Dialect::kActiveMqClassic, "topic://t"},
      {topic, Dialect::kArtemis, "t"}};
  for (const auto& [destination, dialect, address] : cases) {
    EXPECT_EQ(destination.address(dialect), address);
  }
}

}  // namespace
}  // namespace millrace::amqp
