#pragma once

#include <memory>
#include <vector>

#include "topology/flow/lane.h"
#include "topology/message/field.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {

class CustomGrouping;

// Which of `buckets` a key belongs to. Adding a bucket moves keys only into the new one.
uint32_t bucketOf(uint64_t keyHash, uint32_t buckets);

// One edge as seen from one loop: a lane to each of the bolt's tasks, and the grouping that
// chooses.
class Route {
 public:
  // Each lane ends at `gate` until it is redirected. `targetCost` follows what the bolt takes on
  // this loop for one tuple, with all that it calls.
  Route(LoopState& state, const Layout& layout, uint32_t edge, Gate& gate, uint32_t& fullLanes,
        const Duration& targetCost);

  // The one lane that the message is to take. Null if the grouping may send copies.
  [[gnu::always_inline]] Lane* laneFor(const Message& message) {
    if (only_ != nullptr) return only_;
    const bool staysNear =
        soleNear_ != nullptr && targetCost_ <= kWorthSpilling && soleNear_->isClear();
    return staysNear ? soleNear_ : choose(message);
  }
  uint64_t salt() const { return salt_; }

  // These give `tuple` its id.
  [[gnu::always_inline]] void send(Passing& tuple, TupleId parent, uint64_t ordinal) {
    Lane* lane = laneFor(tuple.message);
    lane != nullptr ? sendOn(*lane, tuple, parent, ordinal) : sendCopies(tuple, parent, ordinal);
  }
  void sendOn(Lane& lane, Passing& tuple, TupleId parent, uint64_t ordinal) const {
    tuple.lineage.id = childId(parent, salt_, ordinal);
    lane.push(tuple);
  }
  void sendDirect(uint32_t task, Passing& tuple, TupleId parent, uint64_t ordinal);

  uint32_t edge() const { return edge_; }
  bool isDirect() const { return type_ == GroupingType::kDirect; }
  // Whether it promises that tuples with the same key arrive in order.
  bool keepsOrder() const {
    return type_ == GroupingType::kFields || type_ == GroupingType::kGlobal;
  }
  uint32_t taskCount() const { return static_cast<uint32_t>(lanes_.size()); }
  Lane& lane(uint32_t task) { return *lanes_[task]; }
  bool isUnused() const;

  // Stops using one of an elastic bolt's extra tasks, if it has not been needed for a while.
  void shrinkIfCalm();

 private:
  // Below this, sending a tuple away costs nearly as much as executing it.
  static constexpr Duration kWorthSpilling = std::chrono::nanoseconds(1500);

  void sortByDistance(const Layout& layout, uint32_t bolt);
  bool prefersNear() const;
  Lane* grow(bool onlyFar);
  Lane* choose(const Message& message);
  void sendCopies(Passing& tuple, TupleId parent, uint64_t ordinal);
  void sendCopy(uint32_t task, Passing& tuple, TupleId parent, uint64_t ordinal);
  void sendCustom(Passing& tuple, TupleId parent, uint64_t ordinal);
  Status askCustom(const Message& message);
  uint64_t keyOf(const Message& message);
  Lane& lessUsedOfTwo(uint64_t key);
  Lane& shuffle();
  Lane* clearNearLane();
  Lane* farLaneWithRoom(uint64_t mostUnderWay, bool evenIfBusy);

  Lane* only_ = nullptr;
  // The one lane on this loop, of a shuffle that prefers it and will never have another.
  Lane* soleNear_ = nullptr;
  uint64_t salt_;
  LoopState& state_;
  uint32_t edge_;
  GroupingType type_;
  const Duration& targetCost_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  // On this loop, and on the others that a shuffle may use.
  std::vector<Lane*> near_;
  std::vector<Lane*> far_;
  // An elastic bolt's tasks beyond its least, and whether each is near. The first few are in use.
  std::vector<std::pair<Lane*, bool>> extra_;
  size_t extraInUse_ = 0;
  TimePoint grewAt_;
  TimePoint strainedAt_;
  size_t nextNear_ = 0;
  size_t nextFar_ = 0;
  std::vector<Field> fields_;
  std::vector<uint64_t> sentTo_;
  std::string scratch_;
  std::shared_ptr<CustomGrouping> custom_;
  std::vector<uint32_t> chosen_;
};

}  // namespace millrace
