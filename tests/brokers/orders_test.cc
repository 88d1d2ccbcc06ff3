// examples/orders against RabbitMQ, across two workers.
#include <fmt/core.h>

#include <csignal>

#include "tests/brokers/support/flow.h"
#include "topology/base/text.h"

namespace millrace::test {
namespace {

using testing::IsEmpty;

constexpr size_t kItems = 10;

bool isMalformed(size_t order) {
  return order % 100 == 50;
}

std::string itemText(size_t item) {
  return fmt::format("<item><sku>{}</sku><status>{}</status><note>an item of no note</note></item>",
                     item, item % kItems == 3 ? "backorder" : "ready");
}

std::string orderText(size_t order) {
  std::string text = fmt::format("<order id='{}'>", order);
  for (size_t index = 0; index < kItems; ++index) text += itemText(order * kItems + index);
  return text + (isMalformed(order) ? "</oder>" : "</order>");
}

// What one queue should get: bodies that are known by the first number in them.
class Tally {
 public:
  Tally(Queue queue, std::string (*textOf)(size_t)) : queue_(std::move(queue)), textOf_(textOf) {
    queue_.send({});
  }

  void expect(size_t number) { expected_[number] = {}; }
  size_t repeats() const { return repeats_; }
  size_t missing() const { return expected_.size() - arrived_; }

  size_t take(size_t count) { return note(queue_.take(count)); }
  void takeRest() {
    constexpr size_t kAtOnce = 50'000;
    while (take(std::min(missing(), kAtOnce)) == kAtOnce) {
    }
    note(queue_.takeAll());
  }

 private:
  size_t note(const std::vector<Message>& messages) {
    for (const Message& message : messages) check(message);
    return messages.size();
  }

  void check(const Message& message) {
    const std::string body = message.body().str();
    const size_t number = std::stoul(body.substr(body.find_first_of("0123456789")));
    const auto id = expected_.find(number);
    if (id == expected_.end() || body != textOf_(number)) {
      throw std::runtime_error(queue_.name() + " got " + body);
    }
    ++(id->second.empty() ? arrived_ : repeats_);
    if (id->second.empty()) id->second = message.headers().messageId.str();
    if (message.headers().messageId != id->second) throw std::runtime_error("two ids for " + body);
  }

  Queue queue_;
  std::string (*textOf_)(size_t);
  // With the JMSMessageID of each that has arrived.
  std::unordered_map<size_t, std::string> expected_;
  size_t arrived_ = 0;
  size_t repeats_ = 0;
};

void sendOrders(const Queue& queue, size_t count) {
  std::string lines;
  for (size_t order = 0; order < count; ++order) {
    lines += fmt::format(R"({{"headers": {{"JMSType": "order", "JMSMessageID": "ID:{}"}}, )"
                         R"("properties": {{"region": "r{}"}}, "body": "{}"}})"
                         "\n",
                         order, order % 7, orderText(order));
  }
  queue.sendLines(lines);
}

pid_t pidOfWorker(const Process& run, int worker) {
  const std::string start = fmt::format("worker {} started, pid ", worker);
  const std::string log = run.err();
  return std::stoi(log.substr(log.find(start) + start.size()));
}

// The parameter is the worker to kill, or -1.
using Orders = testing::TestWithParam<int>;

TEST_P(Orders, EveryItemArrivesInItsQueue) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const char* given = std::getenv("MILLRACE_TEST_ORDERS");
  const size_t count = parseNumber<size_t>(given ? given : "5000").value();
  const std::string url = urlOf(Broker::kRabbitClassic);
  const Queue orders(url, "orders");
  Tally shipping(Queue(url, "shipping"), itemText);
  Tally alerts(Queue(url, "alerts"), itemText);
  Tally dead(orders.deadLetters(), orderText);
  for (size_t order = 0; order < count; ++order) {
    if (isMalformed(order)) dead.expect(order);
    for (size_t index = 0; index < kItems && !isMalformed(order); ++index) {
      (index == 3 ? alerts : shipping).expect(order * kItems + index);
    }
  }
  sendOrders(orders, count);

  Process run(millraceCommand({"run", projectFile("examples/orders/orders.yaml"), "--workers", "2",
                               "--until-idle", "3"}),
              {.environment = {"BROKER_URL=" + url}});
  const int victim = GetParam();
  if (victim >= 0) {
    alerts.take(count / 4);
    ASSERT_EQ(kill(pidOfWorker(run, victim), SIGKILL), 0);
  }
  const Finished finished = run.wait(std::chrono::seconds(900));
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(linesWith(finished.err, " started, pid "), victim >= 0 ? 3 : 2) << finished.err;

  // Whatever had been left unacknowledged would be back in the queue by now.
  EXPECT_THAT(orders.takeAll(), IsEmpty());
  for (Tally* tally : {&shipping, &alerts, &dead}) {
    tally->takeRest();
    EXPECT_EQ(tally->missing(), 0);
    EXPECT_TRUE(victim >= 0 || tally->repeats() == 0);
  }
  fmt::print("{} orders; repeats: {} items, {} letters\n{}", count,
             shipping.repeats() + alerts.repeats(), dead.repeats(), finished.out);
}

INSTANTIATE_TEST_SUITE_P(TwoWorkers, Orders, testing::Values(-1, 0, 1), [](const auto& killed) {
  return killed.param < 0 ? "Undisturbed" : fmt::format("Worker{}Killed", killed.param);
});

}  // namespace
}  // namespace millrace::test
