#include "topology/api/retries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "topology/base/text.h"
#include "topology/config/value_types.h"

namespace millrace {

void RetryPolicy::describe(Keys& keys) {
  keys.optional("attempts", attempts,
                "How many times in all a failing message is tried before it is dead-lettered.");
  keys.optional("backoff", backoff, "The pause before the first retry. Each later one doubles it.");
  keys.optional("maxBackoff", maxBackoff, "The longest pause between two tries.");
}

void RetryPolicy::check(const Given& given) const {
  if (attempts == 0) given.error("attempts", "must be at least 1, which means no retry");
}

Retries::Step Retries::onFail(MessageId id, Outcome outcome, TimePoint now) {
  const bool ranAlone = runningAlone_ == id;
  if (ranAlone) runningAlone_.reset();
  if (outcome == Outcome::kRejected) {
    ++records_[id].attemptsUsed;
    return Step::kDeadLetter;
  }
  Record& record = records_[id];
  const bool culpritUnknown = outcome == Outcome::kLost || outcome == Outcome::kSuspect;
  if (outcome == Outcome::kFailed || (culpritUnknown && ranAlone)) {
    if (++record.attemptsUsed >= policy_.attempts) return Step::kDeadLetter;
    record.alone = culpritUnknown;
    schedule(id, now + pause(record.attemptsUsed - 1));
  } else if (culpritUnknown) {
    // One death is most likely a restart or a kill, and replaying in bulk recovers far sooner.
    record.alone = outcome == Outcome::kSuspect || record.wasLost;
    record.wasLost = record.wasLost || outcome == Outcome::kLost;
    schedule(id, now);
  } else {
    const uint32_t earlier = record.replays++;
    schedule(id, earlier == 0 ? now : now + pause(earlier - 1));
  }
  return Step::kReplay;
}

void Retries::replay(MessageId id, TimePoint now) {
  schedule(id, now);
}

void Retries::replayAlone(MessageId id) {
  Record& record = records_[id];
  unschedule(id, record);
  record.alone = true;
  waitingAlone_.push_back(id);
}

std::optional<MessageId> Retries::nextReplay(TimePoint now, size_t inFlight) {
  if (runningAlone_) return std::nullopt;
  while (waitingAlone_.empty() && !due_.empty() && due_.begin()->first <= now) {
    const MessageId id = due_.begin()->second;
    Record& record = records_[id];
    if (record.alone) {
      replayAlone(id);
    } else {
      unschedule(id, record);
      return id;
    }
  }
  if (waitingAlone_.empty() || inFlight > 0) return std::nullopt;
  runningAlone_ = waitingAlone_.front();
  waitingAlone_.pop_front();
  return runningAlone_;
}

std::optional<TimePoint> Retries::nextDue() const {
  // While one runs alone or waits to, it is an ack or a fail that moves things on, not the clock.
  if (due_.empty() || !admitsNew()) return std::nullopt;
  return due_.begin()->first;
}

uint32_t Retries::attemptsUsed(MessageId id) const {
  const auto record = records_.find(id);
  return record == records_.end() ? 0 : record->second.attemptsUsed;
}

void Retries::schedule(MessageId id, TimePoint due) {
  Record& record = records_[id];
  unschedule(id, record);
  record.scheduled = due_.emplace(due, id);
}

void Retries::unschedule(MessageId id, Record& record) {
  if (record.scheduled) due_.erase(*std::exchange(record.scheduled, std::nullopt));
  if (record.alone) std::erase(waitingAlone_, id);
  if (runningAlone_ == id) runningAlone_.reset();
}

void Retries::forgetRecord(MessageId id) {
  const auto record = records_.find(id);
  if (record == records_.end()) return;
  unschedule(id, record->second);
  records_.erase(record);
}

Duration Retries::pause(uint32_t earlierTries) const {
  const double doubled = std::ldexp(toSeconds(policy_.backoff), std::min(earlierTries, 40U));
  return fromSeconds(std::min(doubled, toSeconds(policy_.maxBackoff)));
}

Message deadLetterOf(Message source, const Verdict& verdict, uint32_t attempts,
                     std::string_view topology) {
  constexpr size_t kLongestText = 2000;
  const auto set = [&](std::string_view name, std::string_view text) {
    // A letter that was sent back and failed again must not keep a part of its earlier story.
    std::erase_if(source.editProperties(), [&](const Entry& entry) { return entry.name == name; });
    if (text.empty()) return;
    source.setProperty(Bytes::literal(name), Value::string(printable(excerpt(text, kLongestText))));
  };
  std::vector<int64_t> items;
  for (const Failure& failure : verdict.failures) {
    if (failure.item >= 0) items.push_back(failure.item);
  }
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  const bool moreItems = !items.empty() && verdict.failureCount > verdict.failures.size();
  const Failure cause = verdict.failures.empty() ? Failure{} : verdict.failures.front();
  set("millrace_reason", cause.reason);
  set("millrace_bolt", cause.component);
  set("millrace_rule", cause.rule);
  set("millrace_host", cause.host);
  set("millrace_items", fmt::format("{}{}", fmt::join(items, ","), moreItems ? ",..." : ""));
  set("millrace_topology", topology);
  source.setProperty(Bytes::literal("millrace_attempts"),
                     Value::integer(std::max(attempts, 1U), Value::Kind::kInt));
  return source;
}

}  // namespace millrace
