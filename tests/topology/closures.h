#pragma once

#include <deque>
#include <functional>
#include <map>

#include "topology/api/topology_builder.h"

// A spout and a bolt that a test fills in.
namespace millrace::test {

struct Script {
  // Emitted once each, in order, with the body as the message's id.
  std::deque<std::string> waiting;
  std::vector<std::string> acked;
  std::map<std::string, Verdict> failed;
  // With this, each is emitted that long after the one before.
  Duration gap{};

  size_t answered() const { return acked.size() + failed.size(); }
  void add(int count) {
    for (int number = 0; number < count; ++number) waiting.push_back(std::to_string(number));
  }
};

class ScriptSpout final : public Spout {
 public:
  explicit ScriptSpout(Script* script) : script_(*script) {}

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void open(SpoutCollector& collector) override {
    collector_ = &collector;
    alarm_ = collector.loop().timer([] {});
  }
  bool nextTuple() override {
    const TimePoint now = collector_->loop().now();
    if (script_.waiting.empty() || now < dueAt_) return false;
    dueAt_ = now + script_.gap;
    alarm_->start(script_.gap);
    Message message(Bytes::copy(emitted_.emplace_back(script_.waiting.front())));
    script_.waiting.pop_front();
    message.editHeaders().messageId = message.body();
    message.setProperty(Bytes::literal("key"),
                        Value::string(message.body().view().substr(message.body().size() - 1)));
    collector_->emit(kFirstStream, message, emitted_.size() - 1);
    return true;
  }
  void ack(MessageId id) override { script_.acked.push_back(emitted_[id]); }
  void fail(MessageId id, const Verdict& verdict) override {
    script_.failed[emitted_[id]] = verdict;
  }

 private:
  Script& script_;
  SpoutCollector* collector_ = nullptr;
  std::unique_ptr<Timer> alarm_;
  TimePoint dueAt_;
  std::vector<std::string> emitted_;
};

class ClosureBolt final : public Bolt {
 public:
  using Work = std::function<void(const Tuple&, Collector&)>;
  explicit ClosureBolt(Work work) : work_(std::move(work)) {}

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({.mustBeWired = false, .meaning = "it is finished"});
  }
  void execute(const Tuple& input, Collector& collector) override { work_(input, collector); }

 private:
  Work work_;
};

}  // namespace millrace::test
