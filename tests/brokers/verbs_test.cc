// `millrace broker`, `send` and `receive`.
#include <fmt/core.h>

#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using SendAndReceive = OnBroker;

TEST_P(SendAndReceive, KeepEveryTypeOfMessage) {
  const std::string lines =
      R"({"type":"text","headers":{"JMSType":"order","JMSPriority":4},"properties":{"s":"é","i":7,"l":9007199254740993,"d":2.5,"b":true},"body":"<order/>"}
{"type":"bytes","headers":{"JMSPriority":4},"properties":{},"body_base64":"AP8="}
{"type":"map","headers":{"JMSPriority":4},"properties":{},"body":{"k":"v","n":1}}
)";
  const Queue queue = fresh();
  queue.sendLines(lines);
  EXPECT_EQ(runMillrace({"receive", url(), "--queue", queue.name(), "--count", "3"}).out, lines);
}

TEST_P(SendAndReceive, CountTakesNoMoreThanThat) {
  const Queue queue = fresh();
  queue.send({"a", "b", "c"});
  EXPECT_THAT(namesOf(queue.take(2)), ElementsAre("a", "b"));
  const std::vector<Message> rest = queue.takeAll(1);
  ASSERT_THAT(namesOf(rest), ElementsAre("c"));
  EXPECT_EQ(rest[0].headers().redeliveries, 0);
}

TEST_P(SendAndReceive, WhatCannotBePrintedStaysInTheQueue) {
  const Queue queue = fresh();
  queue.send({"a"});
  Texts command = millraceCommand({"receive", url(), "--queue", queue.name(), "--count", "1"});
  command.insert(command.begin(), {"sh", "-c", "\"$@\" >/dev/full", "sh"});
  EXPECT_EQ(Process(command).wait().status, 1);
  EXPECT_THAT(queue.takeNames(1), ElementsAre("a"));
}

INSTANTIATE_TEST_SUITE_P(Each, SendAndReceive, everyBroker(), brokerName);

TEST(Send, ReadsLinesAsUsersSaveThemAndStopsAtAWrongOne) {
  const Queue queue(urlOf(Broker::kTrial));
  queue.sendLines("\xEF\xBB\xBF{\"body\": \"a\"}\r\n\r\n  \n{\"body\": \"b\"}");
  const Finished wrong = runMillrace({"send", queue.url(), "--queue", queue.name()},
                                     {"{\"body\": \"c\"}\n{\"bdy\": 1}\n{\"body\": \"d\"}\n"});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, testing::AllOf(HasSubstr("line 2: "), HasSubstr("messages sent: 1")));
  EXPECT_THAT(queue.takeNames(3), ElementsAre("a", "b", "c"));
}

TEST(Send, NamesABrokerThatIsNotThere) {
  const std::string address = fmt::format("127.0.0.1:{}", freePort());
  const Finished call = runMillrace({"send", address, "--queue", "q"}, {"{}"});
  EXPECT_EQ(call.status, 1);
  EXPECT_THAT(call.err, HasSubstr(address + ": Connection refused"));
  EXPECT_EQ(runMillrace({"send", address}).status, 2);
}

TEST(TrialBroker, SaysThatItKeepsNothingAndRefusesAPortInUse) {
  Server& broker = serverOf(Broker::kTrial);
  EXPECT_TRUE(eventually([&] { return linesWith(broker.process().err(), "nothing on disk") > 0; }));
  const Finished second =
      runMillrace({"broker", "--listen", fmt::format("127.0.0.1:{}", broker.port())});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("Address already in use"));
}

TEST(TrialBroker, TakesAnyPasswordAndMakesProducersWaitWhileItIsFull) {
  const auto broker = makeTrialBroker({"--max-megabytes", "1"});
  broker->start();
  const Queue queue(fmt::format("amqp://any:one@127.0.0.1:{}", broker->port()));
  const std::string lines = jsonLinesOf(numbered(6000, std::string(1000, ' ')));
  Process sender(millraceCommand({"send", queue.url(), "--queue", queue.name()}), {lines});
  EXPECT_EQ(queue.take(1).size(), 1);
  EXPECT_FALSE(eventually([&] { return !sender.running(); }, std::chrono::seconds(1)));
  EXPECT_EQ(queue.take(5999).size(), 5999);
  EXPECT_EQ(sender.wait().status, 0);
}

}  // namespace
}  // namespace millrace::test
