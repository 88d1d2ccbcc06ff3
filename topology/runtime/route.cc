#include "topology/runtime/route.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "topology/api/custom_grouping.h"
#include "topology/base/thrown.h"

namespace millrace {
namespace {

// Enough work to keep a peer going until this loop's next turn.
constexpr Duration kSpilledWork = std::chrono::milliseconds(12);

// An elastic bolt gets another task when none that it has is ready, or this far behind.
constexpr uint64_t kBacklogToGrow = 256;
constexpr Duration kBetweenGrowths = std::chrono::milliseconds(200);
constexpr Duration kCalmBeforeShrinking = std::chrono::seconds(10);

uint64_t saltOf(const Topology& topology, const Edge& edge) {
  uint64_t salt = hashText(topology.name);
  for (const std::string* part :
       {&edge.origin.component, &edge.origin.stream, &topology.components[edge.to].id}) {
    salt = hashText(*part, salt);
  }
  return salt;
}

Lane* nextInTurn(const std::vector<Lane*>& lanes, size_t& turn) {
  if (++turn >= lanes.size()) turn = 0;
  return lanes[turn];
}

}  // namespace

// Lamping and Veach's jump consistent hash: follow the key from bucket to bucket as the count
// grows.
uint32_t bucketOf(uint64_t keyHash, uint32_t buckets) {
  uint64_t bucket = 0;
  while (bucket + 1 < buckets) {
    keyHash = scramble(keyHash + 1);
    const uint64_t dividend = (bucket + 1) << 32;
    const uint64_t divisor = (keyHash >> 32) + 1;
    // Multiplying spares the division for the jump that goes too far, or to the last bucket.
    if (dividend >= (buckets - 1) * divisor) {
      return dividend >= buckets * divisor ? bucket : buckets - 1;
    }
    bucket = dividend / divisor;
  }
  return static_cast<uint32_t>(bucket);
}

Route::Route(LoopState& state, const Layout& layout, uint32_t edge, Gate& gate, uint32_t& fullLanes,
             const Duration& targetCost)
    : state_(state), edge_(edge), targetCost_(targetCost) {
  const Edge& wire = state.topology.edges[edge];
  salt_ = saltOf(state.topology, wire);
  type_ = wire.grouping.type;
  for (const std::string& field : wire.grouping.fields) fields_.emplace_back(field);
  const Declaration& source = state.topology.components[wire.from].declaration;
  const uint32_t capacity = source.streams[static_cast<size_t>(wire.stream)].capacity;
  for (uint32_t task = 0; task < layout.tasks(wire.to); ++task) {
    lanes_.push_back(std::make_unique<Lane>(state, gate, wire.origin, capacity, fullLanes));
  }
  sentTo_.resize(lanes_.size());
  sortByDistance(layout, wire.to);
  if (type_ == GroupingType::kCustom) {
    Problems problems;
    custom_ =
        makeClass<CustomGrouping>(wire.grouping.className, {}, wire.grouping.argument, problems);
    if (!custom_) state.abort(problems.describe());
  } else if (lanes_.size() == 1 || type_ == GroupingType::kGlobal) {
    only_ = lanes_.front().get();
  } else if (prefersNear() && near_.size() == 1 && extra_.empty()) {
    soleNear_ = near_.front();
  }
}

void Route::sortByDistance(const Layout& layout, uint32_t bolt) {
  const auto inThisWorker = [&](uint32_t task) {
    return layout.workerOf(layout.loopOf(bolt, task)) == layout.workerOf(state_.self);
  };
  const uint32_t least = layout.leastTasks(bolt);
  const bool staysInWorker = type_ == GroupingType::kLocalOrShuffle &&
                             std::ranges::any_of(std::views::iota(0U, least), inThisWorker);
  for (uint32_t task = 0; task < lanes_.size(); ++task) {
    if (staysInWorker && !inThisWorker(task)) continue;
    const bool near = layout.loopOf(bolt, task) == state_.self;
    if (task < least) {
      (near ? near_ : far_).push_back(lanes_[task].get());
    } else {
      extra_.emplace_back(lanes_[task].get(), near);
    }
  }
}

bool Route::isUnused() const {
  return std::ranges::all_of(lanes_, [](const auto& lane) { return lane->isUnused(); });
}

// The lane that it takes into use, if any.
Lane* Route::grow(bool onlyFar) {
  if (extra_.empty()) return nullptr;
  strainedAt_ = state_.loop.now();
  if (strainedAt_ - grewAt_ < kBetweenGrowths) return nullptr;
  const auto unused = extra_.begin() + static_cast<ptrdiff_t>(extraInUse_);
  const auto chosen = std::find_if(unused, extra_.end(),
                                   [&](const auto& extra) { return !onlyFar || !extra.second; });
  if (chosen == extra_.end()) return nullptr;
  std::rotate(unused, chosen, chosen + 1);
  const auto [lane, near] = extra_[extraInUse_++];
  (near ? near_ : far_).push_back(lane);
  grewAt_ = strainedAt_;
  return lane;
}

void Route::shrinkIfCalm() {
  if (extraInUse_ == 0 || state_.loop.now() - strainedAt_ < kCalmBeforeShrinking) return;
  (extra_[--extraInUse_].second ? near_ : far_).pop_back();
}

void Route::sendDirect(uint32_t task, Passing& tuple, TupleId parent, uint64_t ordinal) {
  // A tree of an earlier epoch may know of fewer tasks.
  sendOn(*lanes_[task % lanes_.size()], tuple, parent, ordinal);
}

bool Route::prefersNear() const {
  using enum GroupingType;
  if (type_ == kShuffle) return !state_.topology.config.evenShuffle;
  return type_ != kFields && type_ != kPartialKey && type_ != kAll && type_ != kCustom;
}

Lane* Route::choose(const Message& message) {
  switch (type_) {
    case GroupingType::kFields: return lanes_[bucketOf(keyOf(message), taskCount())].get();
    case GroupingType::kPartialKey: return &lessUsedOfTwo(keyOf(message));
    case GroupingType::kAll:
    case GroupingType::kCustom: return nullptr;
    default: return prefersNear() ? &shuffle() : lanes_[nextNear_++ % lanes_.size()].get();
  }
}

void Route::sendCopies(Passing& tuple, TupleId parent, uint64_t ordinal) {
  if (type_ == GroupingType::kCustom) return sendCustom(tuple, parent, ordinal);
  for (uint32_t task = 0; task < lanes_.size(); ++task) sendCopy(task, tuple, parent, ordinal);
}

// Each copy is a message of its own, which a broker must not drop as a duplicate.
void Route::sendCopy(uint32_t task, Passing& tuple, TupleId parent, uint64_t ordinal) {
  tuple.lineage.id = childId(parent, salt_ + scramble(task), ordinal);
  lanes_[task]->push(tuple);
}

void Route::sendCustom(Passing& tuple, TupleId parent, uint64_t ordinal) {
  if (const Status status = askCustom(tuple.message); !status.isOk()) {
    const Edge& wire = state_.topology.edges[edge_];
    Failure failure = status.failure();
    failure.reason = fmt::format("the grouping {} {}", wire.grouping.className, failure.reason);
    failure.component = wire.origin.component;
    failure.host = state_.host;
    return tuple.tree->failures().add(std::move(failure));
  }
  if (chosen_.size() == 1) return sendOn(*lanes_[chosen_.front()], tuple, parent, ordinal);
  for (const uint32_t task : chosen_) sendCopy(task, tuple, parent, ordinal);
}

Status Route::askCustom(const Message& message) {
  if (!custom_) return Status::replay("could not be made");
  chosen_.clear();
  try {
    custom_->chooseTasks(message, taskCount(), chosen_);
  } catch (...) {
    return Status::fail("threw: " + whatWasThrown());
  }
  if (chosen_.empty()) return Status::reject("chose no task");
  std::ranges::sort(chosen_);
  chosen_.erase(std::ranges::unique(chosen_).begin(), chosen_.end());
  if (chosen_.back() < taskCount()) return Status::ok();
  return Status::fail(
      fmt::format("chose task {}, but the last is {}", chosen_.back(), taskCount() - 1));
}

uint64_t Route::keyOf(const Message& message) {
  uint64_t key = 0;
  for (const Field& field : fields_) key = hashText(field.textOrNull(message, scratch_), key);
  return key;
}

Lane& Route::lessUsedOfTwo(uint64_t key) {
  const uint32_t first = bucketOf(key, taskCount());
  const uint32_t second = (first + 1 + bucketOf(~key, taskCount() - 1)) % taskCount();
  const uint32_t chosen = sentTo_[second] < sentTo_[first] ? second : first;
  ++sentTo_[chosen];
  return *lanes_[chosen];
}

Lane& Route::shuffle() {
  if (state_.pace.isSaturated() && targetCost_ > kWorthSpilling) {
    const uint64_t enough = std::max<uint64_t>(kSpilledWork / targetCost_, 2);
    if (Lane* lane = farLaneWithRoom(enough, false)) return *lane;
    if (Lane* lane = grow(true)) return *lane;
  }
  if (Lane* lane = clearNearLane()) return *lane;
  if (Lane* lane = farLaneWithRoom(extraInUse_ < extra_.size() ? kBacklogToGrow : UINT64_MAX, true))
    return *lane;
  if (Lane* lane = grow(false)) return *lane;
  const auto cost = [](const Lane* lane) {
    return std::pair(!lane->inlet().isReachable(), lane->queued().tuples);
  };
  Lane* best = near_.empty() ? far_.front() : near_.front();
  for (const auto* lanes : {&near_, &far_}) {
    for (Lane* lane : *lanes) best = cost(lane) < cost(best) ? lane : best;
  }
  return *best;
}

Lane* Route::clearNearLane() {
  for (size_t tried = 0; tried < near_.size(); ++tried) {
    if (Lane* lane = nextInTurn(near_, nextNear_); lane->isClear()) return lane;
  }
  return nullptr;
}

// The less loaded of the next two that have room, which balances nearly as well as trying them all.
Lane* Route::farLaneWithRoom(uint64_t mostUnderWay, bool evenIfBusy) {
  Lane* first = nullptr;
  for (size_t tried = 0; tried < far_.size(); ++tried) {
    Lane* lane = nextInTurn(far_, nextFar_);
    if (!lane->isClear() || lane->backlog() >= mostUnderWay) continue;
    if (!evenIfBusy && lane->inlet().isOverworked()) continue;
    if (first != nullptr) return lane->backlog() < first->backlog() ? lane : first;
    if (lane->backlog() == 0) return lane;
    first = lane;
  }
  return first;
}

}  // namespace millrace
