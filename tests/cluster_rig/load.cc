#include "tests/cluster_rig/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "tests/brokers/support/servers.h"
#include "topology/amqp/consumer.h"
#include "topology/amqp/publisher.h"
#include "topology/base/text.h"

namespace millrace::test {
namespace {

constexpr size_t kLinesEachMessage = 2;
constexpr int kCredit = 2000;

constexpr std::string_view kTopology = R"(name: {name}
config: {{topology.disable.loadaware.messaging: true, {config}}}
spouts:
  - {{id: in, queue: {name}.in, {broker}}}
bolts:
  - id: lines
    type: select
    parallelism: {tasks}
    Ruleset: [{{Name: lines, EOTBytes: 0x0a, Offtail: 1}}]
  - {{id: out, parallelism: {sinks}, queue: {name}.out, {broker}}}
streams:
  - {{from: in, to: lines, grouping: {{type: FIELDS, args: [body]}}}}
  - {{from: lines, stream: done, to: out}}
)";

Server& broker() {
  static const std::unique_ptr<Server> kBroker = [] {
    ::setenv("BROKER_PASSWORD", "secret", 1);
    std::unique_ptr<Server> server = makeRabbitMq(std::string(kHubAddress));
    server->start();
    return server;
  }();
  return *kBroker;
}

}  // namespace

std::string brokerUrl() {
  return fmt::format("amqp://{}:{}", kHubAddress, broker().port());
}

std::string writeTopology(const ScratchFolder& folder, const std::string& name,
                          const std::string& config, int tasks, int sinks) {
  const std::string keys = fmt::format(
      "type: jms, url: '{}', create: true, user: app, password: '${{BROKER_PASSWORD}}', "
      "allowPlaintextPassword: true",
      brokerUrl());
  return folder.write(
      name + ".yaml",
      fmt::format(kTopology, fmt::arg("name", name), fmt::arg("config", config),
                  fmt::arg("tasks", tasks), fmt::arg("sinks", sinks), fmt::arg("broker", keys)));
}

Load::Load(std::string name, int messagesEachSecond)
    : name_(std::move(name)),
      messagesEachSecond_(messagesEachSecond),
      url_(broker().url()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Load::run(const std::stop_token& stop) {
  const auto loop = makeEventLoop();
  const amqp::ConnectionSettings settings{.urls = {*amqp::BrokerUrl::parse(url_)}};
  const amqp::Client::Health health{[](const std::string&) {}, [](const amqp::Fault&) {}};
  amqp::Publisher publisher(
      *loop, settings,
      {.home = amqp::Destination{name_ + ".in"},
       .create = amqp::RabbitManagement::QueueKind::kDurable},
      [](uint64_t, const Status&) {}, health);
  amqp::Consumer consumer(*loop, settings, {.destination = {name_ + ".out"}, .create = true},
                          {[&](amqp::Delivery delivery, const Bytes& wire) {
                             note(parseNumber<size_t>(consumer.decode(wire)->body()).value());
                             consumer.accept(delivery);
                           },
                           [] {}},
                          health);
  const std::unique_ptr<Timer> tick = loop->timer([] {});
  for (const TimePoint began = Clock::now(); !stop.stop_requested(); loop->turn(true)) {
    const double due = toSeconds(Clock::now() - began) * messagesEachSecond_;
    while (sends_ && static_cast<double>(messages_) < due) {
      const size_t first = messages_++ * kLinesEachMessage;
      const std::string body = fmt::format("{}\n{}\n", first, first + 1);
      publisher.send({.message = Message(Bytes::copy(body), BodyType::kText)}, 0);
    }
    if (consumer.isReady() && consumer.credit() < kCredit / 2) consumer.setCredit(kCredit);
    publisher.flush();
    consumer.flush();
    tick->start(std::chrono::milliseconds(5));
  }
}

void Load::note(size_t line) {
  const std::scoped_lock lock(mutex_);
  const TimePoint now = Clock::now();
  if (distinct_ == 0) firstAt_ = now;
  longestGap_ = std::max(longestGap_, now - std::exchange(lastAt_, now));
  seen_.resize(std::max(seen_.size(), line + 1));
  seen_[line] ? ++duplicates_ : ++distinct_;
  seen_[line] = true;
}

bool Load::hasAllBefore(size_t line) const {
  const std::scoped_lock lock(mutex_);
  return std::cmp_greater_equal(std::ranges::find(seen_, false) - seen_.begin(), line);
}

void Load::awaitMore(size_t lines) const {
  await("output", [this, enough = distinct_ + lines] { return distinct_ >= enough; });
}

void Load::awaitCatchingUp() const {
  const size_t sent = messages_ * kLinesEachMessage;
  if (!eventually([&] { return hasAllBefore(sent); }, std::chrono::seconds(210))) {
    throw std::runtime_error("gave up waiting for missing lines");
  }
}

Duration Load::takeLongestGap() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(longestGap_, {});
}

TimePoint Load::firstOutputAt() const {
  const std::scoped_lock lock(mutex_);
  return firstAt_;
}

Load::Outcome Load::finish() {
  sends_ = false;
  eventually([this] { return distinct_ >= messages_ * kLinesEachMessage; });
  const std::scoped_lock lock(mutex_);
  return {messages_, messages_ * kLinesEachMessage - distinct_, duplicates_};
}

}  // namespace millrace::test
