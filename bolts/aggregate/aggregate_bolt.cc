#include <fmt/core.h>

#include <deque>
#include <list>
#include <unordered_map>
#include <unordered_set>

#include "bolts/aggregate/group.h"
#include "bolts/aggregate/joiner.h"
#include "topology/api/registry.h"
#include "topology/base/text.h"
#include "topology/message/field.h"

namespace millrace {
namespace {

constexpr size_t kMostRemembered = 4096;

enum class Incomplete { kEmit, kFail };

Choices<Incomplete> choices(Incomplete /*tag*/) {
  return {{"emit", Incomplete::kEmit}, {"fail", Incomplete::kFail}};
}

class AggregateBolt final : public Bolt {
 public:
  void describe(Keys& keys) override {
    keys.optional("key", keyNames_,
                  "Gathers messages that agree on these headers or properties; `[]` gathers all. "
                  "Without it, gathers the items that select made of one message.");
    keys.optional("CountField", countName_,
                  "With `key`, the property that says how many messages make a group.");
    joiner_.describe(keys);
    keys.optional("maxCount", maxCount_, "The most messages in a group.");
    keys.optional("maxSize", maxSize_, "A group ends once its bodies come to this.");
    keys.optional("maxWait", maxWait_,
                  "How long to wait for a parent's next item, or from a key's first message. The "
                  "default is 30s, or 1s for a `key` with no CountField.");
    keys.optional("incomplete", incomplete_,
                  "What becomes of a group that reaches a limit before it is whole. The default is "
                  "`fail` for a parent's items, and `emit` with `key`.");
    keys.optional("maxHeld", maxHeld_, "The most that a task holds in all its groups.");
  }

  void prepare(const Given& given, Declaration& declaration) override {
    joiner_.check(given);
    byParent_ = !keyNames_;
    if (keyNames_) keyFields_ = {keyNames_->begin(), keyNames_->end()};
    if (!countName_.empty()) countField_.emplace(countName_);
    if (countField_ && byParent_) given.error("CountField", "is for use with key; remove it");
    if (maxCount_ == 0) given.error("maxCount", "give 1 or more");
    if (maxHeld_.bytes < maxSize_.bytes) given.error("maxHeld", "give at least maxSize");
    awaitsWhole_ = byParent_ || countField_;
    wait_ = maxWait_.value_or(std::chrono::seconds(awaitsWhole_ ? 30 : 1));
    failsIncomplete_ = awaitsWhole_ && (incomplete_ ? incomplete_ == Incomplete::kFail : byParent_);
    // No grouping keeps the items of one parent together.
    declaration.singleton = byParent_;
    declaration.stream({});
  }

  void open(Collector& collector) override {
    collector_ = &collector;
    timer_ = collector.loop().timer([this] { tick(); });
  }

  void execute(const Tuple& input, Collector& collector) override {
    if (byParent_ && input.lineage().parent == 0) {
      return collector.settle(input, Status::reject("it is not an item from select; to gather "
                                                    "other messages, give the aggregate a key"));
    }
    makeKey(input);
    // The failure that the rest of its group met decides what becomes of the source.
    if (!givenUp_.empty() && givenUp_.contains(key_)) return collector.ack(input);
    const GroupHandle group = groupForKey();
    const size_t before = group->memory();
    const Result<> added = add(*group, input);
    held_ += group->memory() - before;
    if (!added && (byParent_ || group->count() == 0))
      return giveUp(group, Status::reject(added.error().message));
    if (!added) return;
    if (group->isComplete()) {
      emit(group);
    } else if (group->count() >= maxCount_ || group->bytes() >= maxSize_.bytes) {
      cutShort(group, Status::reject, group->count() >= maxCount_ ? "maxCount" : "maxSize");
    }
    while (held_ > maxHeld_.bytes) makeRoom();
  }

 private:
  using GroupHandle = std::list<Group>::iterator;

  void makeKey(const Tuple& input) {
    key_.clear();
    const auto addNumber = [&](uint64_t number) {
      key_.append(reinterpret_cast<const char*>(&number), sizeof number);
    };
    if (byParent_) {
      addNumber(input.lineage().attempt);
      addNumber(input.lineage().parent);
    }
    if (!byParent_ && !countField_) addNumber(input.lineage().alone ? input.lineage().attempt : 0);
    for (const Field& field : keyFields_) {
      const std::string_view value = field.text(input.message(), scratch_).value_or("");
      addNumber(value.size());
      key_ += value;
    }
  }

  // Groups stay in the order in which their waits end.
  GroupHandle groupForKey() {
    const TimePoint now = collector_->loop().now();
    if (const auto found = byKey_.find(key_); found != byKey_.end()) {
      if (byParent_) {
        found->second->since = now;
        groups_.splice(groups_.end(), groups_, found->second);
      }
      return found->second;
    }
    const auto group = groups_.emplace(groups_.end());
    group->key = key_;
    group->since = now;
    byKey_.emplace(group->key, group);
    if (!std::exchange(ticking_, true)) timer_->start(std::min(wait_, HeldTuple::kExtendEvery));
    return group;
  }

  Result<std::optional<size_t>> expectedBy(const Message& message) {
    if (!countField_) return std::optional<size_t>();
    const auto count = parseNumber<size_t>(trim(countField_->text(message, scratch_).value_or("")));
    if (count > 0U) return count;
    return Error{fmt::format("its CountField \"{}\" does not hold a number above 0", countName_)};
  }

  // Holds the input, or rejects it.
  Result<> add(Group& group, const Tuple& input) {
    HeldTuple tuple = collector_->hold(input);
    const Result<std::optional<size_t>> expected = expectedBy(input.message());
    Result<> added = expected ? joiner_.admit(input.message()) : expected.error();
    if (added && byParent_) added = group.addItem(tuple);
    if (!added) {
      tuple.settle(Status::reject(added.error().message));
    } else if (!byParent_) {
      group.addMessage(std::move(tuple), *expected);
    }
    return added;
  }

  void emit(GroupHandle group) {
    Message joined = joiner_.join(group->messages());
    joined.setProperty(Bytes::literal("AggregateCount"),
                       Value::integer(static_cast<int64_t>(group->count()), Value::Kind::kInt));
    if (awaitsWhole_) {
      joined.setProperty(Bytes::literal("AggregateComplete"), Value::boolean(group->isComplete()));
    }
    if (collector_->explaining()) collector_->explain("joined " + progressOf(*group));
    collector_->emitJoined(kFirstStream, joined, group->tuples());
    remove(group, Status::ok());
  }

  static std::string progressOf(const Group& group) {
    if (!group.expected()) return fmt::format("{} messages", group.count());
    return fmt::format("{} of {} messages", group.count(), *group.expected());
  }

  void cutShort(GroupHandle group, Status (*failure)(std::string, std::string),
                std::string_view limit) {
    if (!failsIncomplete_) return emit(group);
    giveUp(group, failure(fmt::format("a group had {} and was not whole when it reached {}; raise "
                                      "that, or set incomplete: emit",
                                      progressOf(*group), limit),
                          {}));
  }

  // A lost message is replayed, and alone if that happens again, so each gets its turn.
  void makeRoom() {
    if (!failsIncomplete_) return emit(groups_.begin());
    if (groups_.size() == 1) return cutShort(groups_.begin(), Status::reject, "maxHeld");
    giveUp(std::prev(groups_.end()), Status::lost("the aggregate holds maxHeld already"));
  }

  void giveUp(GroupHandle group, const Status& status) {
    if (byParent_) {
      if (givenUpInOrder_.size() == kMostRemembered) {
        givenUp_.erase(givenUpInOrder_.front());
        givenUpInOrder_.pop_front();
      }
      givenUp_.insert(givenUpInOrder_.emplace_back(group->key));
    }
    remove(group, status);
  }

  void remove(GroupHandle group, const Status& status) {
    held_ -= group->memory();
    for (HeldTuple& tuple : group->tuples()) tuple.settle(status);
    byKey_.erase(group->key);
    groups_.erase(group);
  }

  void tick() {
    const TimePoint now = collector_->loop().now();
    // While the way out is full nothing can come in, which is no fault of the groups.
    const bool blocked = collector_->isBlocked();
    while (!blocked && !groups_.empty() && groups_.front().since + wait_ <= now) {
      cutShort(groups_.begin(), Status::fail, "maxWait");
    }
    if (now - lastExtended_ >= HeldTuple::kExtendEvery) {
      lastExtended_ = now;
      for (Group& group : groups_) {
        if (blocked) group.since = now;
        for (HeldTuple& tuple : group.tuples()) tuple.extend();
      }
    }
    ticking_ = !groups_.empty();
    if (!ticking_) return;
    const Duration left = blocked ? Duration::max() : groups_.front().since + wait_ - now;
    timer_->start(std::min(left, HeldTuple::kExtendEvery));
  }

  std::optional<std::vector<std::string>> keyNames_;
  std::string countName_;
  Joiner joiner_;
  uint32_t maxCount_ = 100'000;
  ByteSize maxSize_{64 << 20};
  std::optional<Duration> maxWait_;
  std::optional<Incomplete> incomplete_;
  ByteSize maxHeld_{128 << 20};

  bool byParent_ = true;
  std::vector<Field> keyFields_;
  std::optional<Field> countField_;
  bool awaitsWhole_ = true;
  bool failsIncomplete_ = true;
  Duration wait_{};

  Collector* collector_ = nullptr;
  std::list<Group> groups_;
  std::unordered_map<std::string_view, GroupHandle> byKey_;
  size_t held_ = 0;
  // Parents whose group has failed, so that their later items start no new one.
  std::deque<std::string> givenUpInOrder_;
  std::unordered_set<std::string_view> givenUp_;
  std::unique_ptr<Timer> timer_;
  bool ticking_ = false;
  TimePoint lastExtended_;
  std::string key_;
  std::string scratch_;
};

const Registration<AggregateBolt> kAggregate(
    "aggregate", "Joins the items of one message, or messages with one key, into one message.");

}  // namespace
}  // namespace millrace
