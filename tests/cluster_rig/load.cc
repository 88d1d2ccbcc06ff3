#include "tests/cluster_rig/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "tests/brokers/support/servers.h"
#include "topology/amqp/consumer.h"
#include "topology/amqp/publisher.h"

namespace millrace::test {
namespace {

using namespace std::chrono_literals;

constexpr int kCredit = 2000;
constexpr size_t kMostUnconfirmed = 4000;

constexpr std::string_view kTopology = R"(name: {name}
config: {{topology.disable.loadaware.messaging: true, {config}}}
spouts:
  - {{id: in, queue: {name}.in, {broker}}}
bolts:
  - {{id: lines, parallelism: {tasks}, {cutter}}}
  - {{id: out, parallelism: {sinks}, queue: {name}.out, {broker}}}
streams:
  - {{from: in, to: lines, grouping: {{type: FIELDS, args: [body]}}}}
  - {{from: lines, stream: done, to: out}}
)";

Server& broker() {
  static const std::unique_ptr<Server> kBroker = [] {
    std::unique_ptr<Server> server = makeRabbitMq(std::string(kHubAddress));
    server->start();
    return server;
  }();
  return *kBroker;
}

amqp::ConnectionSettings settingsFor(const std::string& url) {
  return {.urls = {*amqp::BrokerUrl::parse(url)}, .maxReconnectDelay = 500ms};
}

// A queue's consumer, which accepts each message once it has been noted.
class Reader {
 public:
  Reader(EventLoop& loop, const std::string& url, const std::string& queue,
         const amqp::Client::Health& health, const std::function<void(const Message&)>& note)
      : consumer_(loop, settingsFor(url), {.destination = {queue}, .create = true},
                  {[this, note](amqp::Delivery delivery, const Bytes& wire) {
                     const Result<Message> message = consumer_.decode(wire);
                     note(message ? *message : Message());
                     consumer_.accept(delivery);
                   },
                   [] {}},
                  health) {}

  bool isReady() const { return consumer_.isReady(); }
  void take(int most = kCredit) {
    if (isReady() && consumer_.credit() * 2 < most) consumer_.setCredit(most);
    consumer_.flush();
  }

 private:
  amqp::Consumer consumer_;
};

}  // namespace

std::string brokerUrl() {
  return fmt::format("amqp://{}:{}", kHubAddress, broker().port());
}

std::string jmsKeys(const std::string& url) {
  ::setenv("BROKER_PASSWORD", "secret", 1);
  return fmt::format(
      "type: jms, url: '{}', create: true, user: app, password: '${{BROKER_PASSWORD}}', "
      "allowPlaintextPassword: true",
      url);
}

std::string writeTopology(const ScratchFolder& folder, const std::string& name,
                          const std::string& config, int tasks, int sinks) {
  return folder.write(
      name + ".yaml",
      fmt::format(kTopology, fmt::arg("name", name), fmt::arg("config", config),
                  fmt::arg("tasks", tasks), fmt::arg("sinks", sinks),
                  fmt::arg("cutter", kCutterKeys), fmt::arg("broker", jmsKeys(brokerUrl()))));
}

// The connections of a load, which live on its thread.
class Load::Clients {
 public:
  explicit Clients(Load& load) : load_(load), plan_(load.plan_) {
    if (!plan_.sinkUrl.empty()) {
      lines_.emplace(*loop_, plan_.sinkUrl, plan_.name + ".out", health_,
                     [this](const Message& line) {
                       mayTake_ -= 1;
                       load_.noteLine(line);
                     });
    }
    if (plan_.takesDeadLetters) {
      letters_.emplace(*loop_, plan_.sourceUrl, plan_.name + ".in.dead", health_,
                       [this](const Message& letter) {
                         const std::scoped_lock lock(load_.mutex_);
                         load_.ledger_.noteDeadLetter(letter);
                       });
    }
  }

  void run(const std::stop_token& stop) {
    const std::unique_ptr<Timer> tick = loop_->timer([] {});
    for (TimePoint last = loop_->now(); !stop.stop_requested(); loop_->turn(true)) {
      const double seconds = toSeconds(loop_->now() - std::exchange(last, loop_->now()));
      send(seconds);
      publisher_.flush();
      take(seconds);
      if (load_.searches_) search();
      tick->start(5ms);
    }
  }

 private:
  void send(double seconds) {
    const std::scoped_lock lock(load_.mutex_);
    LineLedger& ledger = load_.ledger_;
    maySend_ += seconds * plan_.messagesEachSecond;
    while (load_.sends_ && (maySend_ >= 1 || load_.extra_ > 0) &&
           ledger.sent() - ledger.finished() < plan_.mostOpen &&
           publisher_.unsettled() < kMostUnconfirmed) {
      if (load_.extra_ > 0) {
        --load_.extra_;
      } else {
        maySend_ -= 1;
      }
      const size_t number = ledger.sent();
      publisher_.send({.message = ledger.send()}, number);
    }
  }

  void take(double seconds) {
    const int rate = load_.linesEachSecond_;
    mayTake_ = rate == 0 ? kCredit : std::min<double>(mayTake_ + seconds * rate, rate);
    if (lines_) lines_->take(static_cast<int>(mayTake_));
    if (letters_) letters_->take();
  }

  void search() {
    if (!source_) {
      source_.emplace(*loop_, plan_.sourceUrl, plan_.name + ".in", health_,
                      [this](const Message& message) {
                        const std::scoped_lock lock(load_.mutex_);
                        load_.ledger_.noteHeld(message);
                        foundAt_ = loop_->now();
                      });
    }
    if (!source_->isReady()) foundAt_ = loop_->now();
    source_->take();
    if (loop_->now() - foundAt_ > 3s) load_.searches_ = false;
  }

  void onSettled(uint64_t number, const Status& status) {
    const std::scoped_lock lock(load_.mutex_);
    if (status.isOk()) load_.ledger_.confirm(number);
  }

  Load& load_;
  const Plan& plan_;
  std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  amqp::Client::Health health_{[](const std::string&) {},
                               [](const amqp::Fault& fault) {
                                 fmt::print(stderr, "the load was refused: {}\n", fault.text);
                               }};
  amqp::Publisher publisher_{
      *loop_,
      settingsFor(plan_.sourceUrl),
      {.home = amqp::Destination{plan_.name + ".in"},
       .create = amqp::RabbitManagement::QueueKind::kDurable},
      [this](uint64_t number, const Status& status) { onSettled(number, status); },
      health_};
  std::optional<Reader> lines_;
  std::optional<Reader> letters_;
  std::optional<Reader> source_;
  double maySend_ = 0;
  double mayTake_ = 0;
  TimePoint foundAt_;
};

Load::Load(Plan plan)
    : plan_(std::move(plan)),
      ledger_(plan_.name, plan_.shape),
      thread_([this](const std::stop_token& stop) { Clients(*this).run(stop); }) {}

Load::Load(const std::string& name, int messagesEachSecond)
    : Load({name, broker().url(), broker().url(), {2}, messagesEachSecond}) {}

void Load::noteLine(const Message& line) {
  const std::scoped_lock lock(mutex_);
  const TimePoint now = Clock::now();
  if (ledger_.outputs() == 0) firstAt_ = now;
  longestGap_ = std::max(longestGap_, now - std::exchange(lastAt_, now));
  ledger_.noteLine(line);
}

void Load::searchSource() {
  searches_ = true;
  await("the end of " + plan_.name + ".in", [this] { return !searches_; });
}

void Load::awaitMore(size_t lines) const {
  await("output",
        [this, enough = progress().outputs + lines] { return progress().outputs >= enough; });
}

void Load::awaitCatchingUp() const {
  const size_t sent = progress().sent;
  if (!eventually([&] { return progress().oldestOpen >= sent; }, 210s)) {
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

Load::Progress Load::progress() const {
  const std::scoped_lock lock(mutex_);
  return {ledger_.sent(), ledger_.finished(), ledger_.outputs(), ledger_.oldestOpen(), extra_};
}

Load::Outcome Load::outcome() const {
  const std::scoped_lock lock(mutex_);
  return ledger_.outcome();
}

Load::Outcome Load::finish() {
  stopSending();
  eventually([this] {
    const Progress now = progress();
    return now.finished == now.sent;
  });
  return outcome();
}

}  // namespace millrace::test
