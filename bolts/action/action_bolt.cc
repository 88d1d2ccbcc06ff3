#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "bolts/action/action_rule.h"
#include "bolts/action/waiting_room.h"
#include "bolts/rules/rule_node.h"
#include "topology/api/registry.h"
#include "topology/api/watchable.h"
#include "topology/base/thrown.h"

namespace millrace {
namespace {

// QBroker's ActionNode. The original goes to bypass, and what its ruleset makes of it to done.
class ActionBolt final : public RulesetBolt<ActionRule>, public Queueing {
 public:
  void describe(Keys& keys) override {
    RulesetBolt::describe(keys);
    keys.ignored({"XAMode"});
  }

  void open(Collector& collector) override {
    RulesetBolt::open(collector);
    collector_ = &collector;
    explaining_ = collector.explaining();
    room_.emplace(collector.loop());
    constexpr size_t kMostWaiting = 1024;
    for (ActionRule& rule : rules()) {
      rule.escalationDisplay =
          rule.escalationMask ? Display(*rule.escalationMask, rule.stringProperty) : rule.display;
      if (rule.action) rule.action->open(collector);
      if (rule.action || rule.delayMilliseconds > 0) collector.limitHeld(kMostWaiting);
    }
  }

  bool hasQueue() const override {
    return std::ranges::any_of(calls_,
                               [](const auto& rule) { return !rule.second.queued.empty(); });
  }

 private:
  // The messages that one ruleset's action is working on, and those that are next.
  struct Calls {
    std::deque<WaitingRoom::Seat> queued;
    size_t running = 0;
    bool starting = false;
  };

  void apply(ActionRule& rule, const Tuple& input, Collector& collector) override {
    if (!rule.action) return escalate(rule, input.message(), input);
    Calls& calls = calls_[&rule];
    calls.queued.push_back(room_->enter(collector.hold(input)));
    startCalls(rule, calls);
  }

  void startCalls(const ActionRule& rule, Calls& calls) {
    // An action that answers at once comes back here.
    if (std::exchange(calls.starting, true)) return;
    while (!calls.queued.empty() && calls.running < rule.action->concurrency()) {
      const WaitingRoom::Seat seat = calls.queued.front();
      calls.queued.pop_front();
      ++calls.running;
      const Action::Answer answer = [this, &rule, &calls, seat,
                                     answered = std::make_shared<bool>()](Escalation result) {
        if (std::exchange(*answered, true)) return;
        --calls.running;
        finishCall(rule, room_->leave(seat), std::move(result));
        startCalls(rule, calls);
      };
      try {
        rule.action->start(*seat->tuple, answer);
      } catch (...) {
        answer({Status::fail(fmt::format("{} threw: {}", rule.className, whatWasThrown()))});
      }
    }
    calls.starting = false;
  }

  void finishCall(const ActionRule& rule, HeldTuple input, Escalation result) {
    if (!result.status.isOk()) {
      const Failure& failure = result.status.failure();
      if (failure.outcome != Outcome::kRejected && !node().isFailureWired()) {
        ++*rule.failures;
        return input.settle(Status::fail(failure.reason, rule.name));
      }
      node().fail(rule, *input, failure.reason);
    } else if (result.message) {
      return escalate(rule, *std::move(result.message), *input);
    } else {
      explain(rule, "ran " + rule.className + ", which gave no new message");
      node().bypass(rule, input->message(), *input, 0);
    }
    input.ack();
  }

  // Answers `input`.
  void escalate(const ActionRule& rule, Message message, const Tuple& input) {
    if (const Result<> shaped = rule.shape(message); !shaped) {
      node().fail(rule, input, shaped.error().message);
      return collector_->ack(input);
    }
    if (explaining_) explain(rule, rule.summary());
    if (rule.order == ActionOrder::kNone) {
      send(rule, nullptr, input);
      send(rule, &message, input);
      return collector_->ack(input);
    }
    HeldTuple part =
        collector_->openSubTree(input, [this, &rule, message](HeldTuple waited, Outcome outcome) {
          // What failed beneath has reached the source, which is retried or dead-lettered whole.
          if (outcome != Outcome::kDone) return waited.ack();
          sendSecond(rule, message, std::move(waited));
        });
    send(rule, rule.order == ActionOrder::kFirst ? &message : nullptr, *part);
    part.ack();
  }

  void sendSecond(const ActionRule& rule, const Message& message, HeldTuple input) {
    const auto finish = [this, &rule, message](HeldTuple waited) {
      send(rule, rule.order == ActionOrder::kLast ? &message : nullptr, *waited);
      waited.ack();
    };
    if (rule.delayMilliseconds == 0) return finish(std::move(input));
    const WaitingRoom::Seat seat = room_->enter(std::move(input));
    seat->timer = collector_->loop().timer([this, finish, seat] { finish(room_->leave(seat)); });
    seat->timer->start(std::chrono::milliseconds(rule.delayMilliseconds));
  }

  // Sends the escalation, or with null the original.
  void send(const ActionRule& rule, const Message* escalation, const Tuple& anchor) {
    if (escalation == nullptr) return node().bypass(rule, anchor.message(), anchor, 1);
    if (rule.escalationDisplay) {
      rule.escalationDisplay.log(node().heading(rule) + " escalated", *escalation);
    }
    collector_->emit(node().done(), *escalation, anchor);
  }

  void explain(const ActionRule& rule, std::string_view what) {
    if (explaining_) collector_->explain(fmt::format("ruleset \"{}\" {}", rule.name, what));
  }

  Collector* collector_ = nullptr;
  bool explaining_ = false;
  std::optional<WaitingRoom> room_;
  std::unordered_map<const ActionRule*, Calls> calls_;
};

const Registration<ActionBolt> kAction(
    "action",
    "Makes a new message of each: a converted and formatted copy, or an action's result.");

}  // namespace
}  // namespace millrace
