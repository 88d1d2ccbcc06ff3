#include <algorithm>

#include "formats/text_table.h"
#include "tools/bench/rig.h"
#include "topology/api/registry.h"
#include "topology/api/reliable_spout.h"
#include "topology/config/value_types.h"

namespace millrace::bench {
namespace {

// The feed's bodies, with a header and the workload's properties, and acks and retries as any spout
// has them.
class Samples final : public ReliableSpout {
 public:
  void open(SpoutCollector& collector) override {
    ReliableSpout::open(collector);
    feed_ = board().feed;
    for (const std::string& body : loadedBodies()) {
      Message& message = messages_.emplace_back(Bytes::literal(body));
      message.editHeaders().type = Bytes::literal("order");
      // These come first, so that a search for any other has to pass them.
      for (size_t extra = 0; extra < feed_.workload().properties - kUsualProperties; ++extra) {
        message.setProperty(Bytes::copy("field" + std::to_string(extra)),
                            Value::string(Bytes::copy("value " + std::to_string(extra))));
      }
      message.setProperty(Bytes::literal("region"), Value::string(Bytes::literal("eu")));
      const std::string customer = "c" + std::to_string((messages_.size() - 1) % kCustomers);
      message.setProperty(Bytes::literal("customer"), Value::string(Bytes::copy(customer)));
      for (const std::string_view name : {"channel", "store", "batch"}) {
        message.setProperty(Bytes::literal(name),
                            Value::integer(static_cast<int64_t>(body.size())));
      }
    }
    alarm_ = collector.loop().timer([] {});
    // With a rate, links and brokers get time to connect first.
    began_ = Clock::now() + std::chrono::milliseconds(feed_.rate > 0 ? 200 : 0);
    mostMessages_ = feed_.mostMessages / collector.taskCount();
  }

  void close() override {
    ReliableSpout::close();
    board().sent += sent_;
  }

 private:
  bool poll(Received& next) override {
    if (next_ == 0) now_ = collector().loop().now();
    if (sent_ >= mostMessages_ || (next_ == 0 && now_ - began_ >= feed_.duration)) {
      collector().finish();
      return false;
    }
    next.message = messages_[next_];
    if (feed_.rate > 0 && !stampWhenDue(next.message)) return false;
    ++sent_;
    if (++next_ == messages_.size()) next_ = 0;
    return true;
  }

  bool stampWhenDue(Message& message) {
    const TimePoint due = began_ + fromSeconds(static_cast<double>(sent_) / feed_.rate);
    if (const Duration early = due - Clock::now(); early > Duration::zero()) {
      alarm_->start(early);
      return false;
    }
    message.setProperty(Bytes::literal("due"), Value::integer(due.time_since_epoch().count()));
    return true;
  }

  Result<> deadLetter(uint64_t /*tag*/, const Message& letter) override {
    return Error{letter.property("millrace_reason")->asBytes().str()};
  }

  Feed feed_;
  std::vector<Message> messages_;
  std::unique_ptr<Timer> alarm_;
  TimePoint began_;
  TimePoint now_;
  size_t next_ = 0;
  uint64_t sent_ = 0;
  uint64_t mostMessages_ = 0;
};

// Cuts a body into equal items, with no work besides.
class Fan final : public Bolt {
 public:
  void describe(Keys& keys) override { keys.required("items", items_, "How many."); }
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }

  void execute(const Tuple& input, Collector& collector) override {
    const Bytes& body = input.message().body();
    const size_t size = body.size() / items_;
    Message item;
    item.shareProperties(input.message());
    for (uint32_t ordinal = 0; ordinal < items_; ++ordinal) {
      item.setBody(body.slice({body.data() + ordinal * size, size}), BodyType::kText);
      collector.emitItem(kFirstStream, item, input, ordinal, ordinal + 1 == items_);
    }
    collector.ack(input);
  }

 private:
  uint32_t items_ = 1;
};

// tools/peers/common/Tally.java does the same for the peers.
class Tally final : public BasicBolt {
 public:
  void open(Collector& /*collector*/) override {
    feed_ = board().feed;
    countsWords_ = feed_.workload().countsWords;
    untilTimed_ = feed_.rate > 0 ? 1 : UINT64_MAX;
  }

  Status process(const Tuple& input, Emitter& /*out*/) override {
    const Message& message = input.message();
    yield_.add(message.body().size());
    const uint64_t count = countsWords_ ? ++counts_[message.body()] : 1;
    if (feed_.digests) {
      TimePoint none;
      if (yield_.messages == 1) board().firstOutput.compare_exchange_strong(none, Clock::now());
      yield_.digest += count * digestOf(message);
    }
    if (--untilTimed_ == 0) noteLatency(message);
    return Status::ok();
  }

  void close() override {
    board().messages += yield_.messages;
    board().bytes += yield_.bytes;
    board().digest += yield_.digest;
  }

 private:
  uint64_t digestOf(const Message& message) const {
    std::string text = message.body().str();
    if (feed_.workload().ignoresOrder) std::ranges::sort(text);
    if (!countsWords_) text += message.property("customer")->asBytes().view();
    uint64_t sum = 0;
    for (const unsigned char letter : text) sum = sum * 31 + letter;
    return sum;
  }

  void noteLatency(const Message& message) {
    untilTimed_ = feed_.timedEvery;
    const Duration due(message.property("due")->asInteger());
    const size_t slot = board().latencies++;
    if (slot >= Board::kMostLatencies) return;
    board().latencyMicroseconds()[slot] =
        static_cast<float>(toSeconds(Clock::now().time_since_epoch() - due) * 1e6);
  }

  bool countsWords_ = false;
  Feed feed_;
  Yield yield_;
  uint64_t untilTimed_ = 0;
  TextTable<uint64_t> counts_;
};

const Registration<Samples> kSamples("samples", "Emits the benchmark's feed.");
const Registration<Fan> kFan("fan", "Cuts a body into equal items.");
const Registration<Tally> kTally("tally", "Counts and times what reaches it.");

}  // namespace
}  // namespace millrace::bench
