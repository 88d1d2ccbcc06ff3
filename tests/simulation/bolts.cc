#include "tests/simulation/bolts.h"

#include <fmt/core.h>

#include <sstream>

namespace millrace::test {
namespace {

using std::chrono::microseconds;

std::vector<std::string> linesOf(const Message& message) {
  std::vector<std::string> lines;
  std::istringstream text(message.body().str());
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

class SimulatedBolt final : public Bolt {
 public:
  SimulatedBolt(World& world, const Step& step) : world_(world), step_(step) {}

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    if (step_.kind != Kind::kSink) declaration.stream({.capacity = step_.capacity});
  }

  void open(Collector& collector) override {
    collector_ = &collector;
    timer_ = collector.loop().timer([this] { release(); });
    if (step_.kind == Kind::kDelay) collector.limitHeld(1 + world_.below(8));
  }

  void execute(const Tuple& input, Collector& collector) override {
    world_.require(!collector.isBlocked() && !splitting_ && !heldBack_,
                   "a task that is not ready gets no input");
    if (meetsTrouble(input)) return;
    if (step_.kind == Kind::kPass) {
      collector.emit(kFirstStream, stepped(input.message(), 0), input);
      collector.ack(input);
    } else if (step_.kind == Kind::kSplit) {
      splitting_ = collector.hold(input);
      nextItem_ = 0;
      if (!resume(collector)) collector.suspend();
    } else if (step_.kind == Kind::kSubTree) {
      splitThenForward(input);
    } else {
      keep(input);
    }
  }

  bool resume(Collector& collector) override {
    const bool heedless = world_.planted == Planted::kSplitIgnoresBackpressure;
    while (nextItem_ < step_.items) {
      world_.require(!collector.isBlocked(), "queues stay within their bounds");
      emitItem(*splitting_, nextItem_++);
      if (nextItem_ < step_.items && collector.shouldYield() && !heedless) return false;
    }
    splitting_.ack();
    return true;
  }

 private:
  Message stepped(const Message& message, uint32_t ordinal) const {
    std::string body;
    for (const std::string& line : linesOf(message))
      body += fmt::format("{}/{}.{}\n", line, step_.number, ordinal);
    return Message(Bytes::adopt(std::move(body)));
  }

  void emitItem(const Tuple& anchor, uint32_t ordinal) {
    collector_->emitItem(kFirstStream, stepped(anchor.message(), ordinal), anchor, ordinal,
                         ordinal + 1 == step_.items);
  }

  bool meetsTrouble(const Tuple& input) {
    for (const std::string& line : linesOf(input.message())) {
      World::Source& source = world_.sources[std::stoul(line)];
      if (source.trouble == Trouble::kNone || source.troubledBolt != step_.number) continue;
      const int times = ++source.timesTroubled;
      if (source.trouble == Trouble::kStallsOnce && times == 1) {
        stalled_.push_back(collector_->hold(input));
        lastStall_ = collector_->loop().now();
      } else if (source.trouble == Trouble::kIsRejected) {
        collector_->settle(input, Status::reject("malformed"));
      } else if (source.trouble == Trouble::kAlwaysFails ||
                 (source.trouble == Trouble::kFailsTwice && times <= 2)) {
        if (times % 2 == 0) throw std::runtime_error("thrown");
        collector_->settle(input, Status::fail("failed"));
      } else {
        continue;
      }
      return true;
    }
    return false;
  }

  void splitThenForward(const Tuple& input) {
    HeldTuple part = collector_->openSubTree(input, [this](HeldTuple original, Outcome outcome) {
      if (outcome == Outcome::kDone) {
        collector_->forward(kFirstStream, stepped(original->message(), step_.items), *original);
      }
      original.ack();
    });
    for (uint32_t ordinal = 0; ordinal < step_.items; ++ordinal) emitItem(*part, ordinal);
    part.ack();
  }

  void keep(const Tuple& input) {
    const bool apart = step_.kind == Kind::kJoin && input.lineage().alone &&
                       world_.planted != Planted::kJoinIgnoresAlone;
    if (apart) {
      const std::array lone{collector_->hold(input)};
      collector_->emitJoined(kFirstStream, joined(lone), lone);
      return collector_->ack(*lone[0]);
    }
    if (kept_.empty())
      timer_->start(microseconds(1 + world_.below(world_.chance(5) ? 200'000 : 3000)));
    kept_.push_back(collector_->hold(input));
    if (step_.kind != Kind::kSink) return;
    if (world_.planted == Planted::kSinkAcksBeforeConfirm) kept_.back().ack();
    // Longer than the message timeout, which must not count it.
    if (world_.below(2000) != 0) return;
    heldBack_ = true;
    collector_->holdBack("the broker is full");
    timer_->start(std::chrono::seconds(3));
  }

  Message joined(std::span<const HeldTuple> tuples) const {
    std::string body;
    for (const HeldTuple& tuple : tuples) body += tuple->message().body().view();
    return stepped(Message(Bytes::adopt(std::move(body))), 0);
  }

  void release() {
    if (std::exchange(heldBack_, false)) collector_->proceed();
    std::vector<HeldTuple> tuples = std::exchange(kept_, {});
    std::erase_if(tuples, [](const HeldTuple& tuple) { return !tuple; });
    if (step_.kind == Kind::kJoin) {
      const bool firstOnly = world_.planted == Planted::kJoinAnchorsToFirstOnly;
      collector_->emitJoined(kFirstStream, joined(tuples),
                             std::span(tuples).first(firstOnly ? 1 : tuples.size()));
    }
    for (HeldTuple& tuple : tuples) {
      if (step_.kind == Kind::kDelay)
        collector_->emit(kFirstStream, stepped(tuple->message(), 0), *tuple);
      if (step_.kind == Kind::kSink && world_.chance(1) && world_.releasesLeft-- > 0)
        tuple.settle(Status::replay("released"));
      if (step_.kind == Kind::kSink && tuple) confirm(*tuple);
      tuple.ack();
    }
    // An ack that comes long after its timeout must settle nothing.
    if (!stalled_.empty() && collector_->loop().now() > lastStall_ + std::chrono::seconds(20)) {
      for (HeldTuple& tuple : std::exchange(stalled_, {})) tuple.ack();
    }
  }

  void confirm(const Tuple& tuple) {
    for (const std::string& line : linesOf(stepped(tuple.message(), 0))) {
      const auto [entry, isNew] =
          world_.sources[std::stoul(line)].confirmed.emplace(line, tuple.lineage().id.hex());
      world_.require(!world_.idsAreStable || entry->second == tuple.lineage().id.hex(),
                     "a duplicate has the same id");
      if (isNew && world_.idsAreStable) {
        world_.require(world_.ids.insert(entry->second).second, "no two outputs share an id");
      }
    }
  }

  World& world_;
  Step step_;
  Collector* collector_ = nullptr;
  std::unique_ptr<Timer> timer_;
  std::vector<HeldTuple> kept_;
  std::vector<HeldTuple> stalled_;
  TimePoint lastStall_;
  HeldTuple splitting_;
  uint32_t nextItem_ = 0;
  bool heldBack_ = false;
};

}  // namespace

std::unique_ptr<Bolt> makeBolt(World& world, const Step& step) {
  return std::make_unique<SimulatedBolt>(world, step);
}

}  // namespace millrace::test
