#include "tests/simulation/broker_spout.h"

#include <list>

#include "spouts/jms/ledger.h"

namespace millrace::test {
namespace {

using std::chrono::milliseconds;

class BrokerSpout final : public Spout, Ledger::Broker {
 public:
  explicit BrokerSpout(World& world) : world_(world), restartsSeen_(world.brokerRestarts) {}
  ~BrokerSpout() override { disconnect(); }

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }

  void open(SpoutCollector& collector) override {
    collector_ = &collector;
    // More attempts than a run has deaths, each of which may cost one to a message that runs alone.
    const RetryPolicy retry{
        .attempts = 12, .backoff = milliseconds(10), .maxBackoff = milliseconds(200)};
    const auto batch = static_cast<uint32_t>((collector.maxPending() + 1) / 2);
    ledger_.emplace(Ledger::Settings{world_.mode, retry, batch}, static_cast<Broker&>(*this),
                    collector.counts());
    heartbeat_ = collector.loop().timer([this] { answer(); });
    heartbeat_->start(milliseconds(1));
  }

  void activate() override { ledger_->resume(); }
  void deactivate() override { ledger_->pause(); }

  bool nextTuple() override {
    while (ledger_->held() < collector_->maxPending() && !world_.ready.empty()) deliver();
    const std::optional<MessageId> id = ledger_->next(now());
    if (id) collector_->emit(kFirstStream, ledger_->message(*id), *id);
    return id.has_value();
  }

  void ack(MessageId id) override { world_.require(ledger_->ack(id), "no tree is answered twice"); }
  void fail(MessageId id, const Verdict& verdict) override {
    world_.require(ledger_->fail(id, verdict, now()), "no tree is answered twice");
  }

  void flush() override {
    if (closed_) return;
    ledger_->flush(now());
    world_.require(collector_->counts().pending() == unsettled_.size(), "the counters balance");
  }

  bool busy() const override { return !closed_ && (!replies_.empty() || ledger_->isSettling()); }
  void close() override {
    closed_ = true;
    heartbeat_.reset();
    loseConnection();
  }

 private:
  struct Unsettled {
    uint32_t number = 0;
    bool buried = false;
  };

  TimePoint now() const { return collector_->loop().now(); }

  void deliver() {
    const uint32_t number = world_.ready.front();
    world_.ready.pop_front();
    Message message(Bytes::copy(std::to_string(number) + "\n"));
    message.editHeaders().messageId = Bytes::copy("ID:" + std::to_string(number));
    // A delivery's address is never used again, so that a stale one can't pass for a live one.
    const auto delivery = reinterpret_cast<Ledger::Delivery>(&everDelivered_.emplace_back());
    unsettled_[delivery] = {number};
    ledger_->add(std::move(message), delivery, 1);
  }

  std::optional<Unsettled> take(Ledger::Delivery delivery) {
    const auto taken = unsettled_.extract(delivery);
    world_.require(!taken.empty(), "no stale delivery is settled");
    return taken.empty() ? std::nullopt : std::optional(taken.mapped());
  }

  void accept(Ledger::Delivery delivery) override {
    if (const auto taken = take(delivery)) world_.settle(taken->number, taken->buried);
  }
  void giveBack(Ledger::Delivery delivery) override {
    if (const auto taken = take(delivery)) world_.ready.push_back(taken->number);
  }
  void commit(std::vector<Ledger::Delivery> batch) override {
    replies_.emplace_back([this, batch = std::move(batch)] {
      for (const Ledger::Delivery delivery : batch) accept(delivery);
      ledger_->committed();
    });
  }
  void bury(MessageId id, const Message& message, const Verdict& /*verdict*/,
            uint32_t /*attempts*/) override {
    burials_.emplace_back(id, std::stoul(message.body().str()));
  }

  // The broker's answers come a little later. This is also the event that brings retries.
  void answer() {
    heartbeat_->start(milliseconds(ledger_->held() > 0 ? 5 : 100));
    if (std::exchange(restartsSeen_, world_.brokerRestarts) != world_.brokerRestarts)
      loseConnection();
    for (const auto& [id, number] : std::exchange(burials_, {})) {
      for (auto& [delivery, unsettled] : unsettled_) unsettled.buried |= unsettled.number == number;
      ledger_->buried(id);
    }
    for (const auto& reply : std::exchange(replies_, {})) reply();
  }

  void loseConnection() {
    disconnect();
    ledger_->connectionLost();
  }

  void disconnect() {
    std::set<uint32_t> inOrder;
    for (const auto& [delivery, unsettled] : std::exchange(unsettled_, {}))
      inOrder.insert(unsettled.number);
    world_.ready.insert(world_.ready.begin(), inOrder.begin(), inOrder.end());
    replies_.clear();
  }

  World& world_;
  uint32_t restartsSeen_;
  SpoutCollector* collector_ = nullptr;
  std::optional<Ledger> ledger_;
  std::list<int> everDelivered_;
  std::map<Ledger::Delivery, Unsettled> unsettled_;
  std::vector<std::function<void()>> replies_;
  std::vector<std::pair<MessageId, uint32_t>> burials_;
  std::unique_ptr<Timer> heartbeat_;
  bool closed_ = false;
};

}  // namespace

std::unique_ptr<Spout> makeBrokerSpout(World& world) {
  return std::make_unique<BrokerSpout>(world);
}

}  // namespace millrace::test
