#pragma once

#include <memory>
#include <vector>

#include "topology/message/field.h"
#include "topology/runtime/lane.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {

// Which of `buckets` a key belongs to. Adding a bucket moves keys only into the new one.
uint32_t bucketOf(uint64_t keyHash, uint32_t buckets);

// One edge as seen from one loop: a lane to each of the bolt's tasks, and the grouping that
// chooses.
class Route {
 public:
  // `inlets` has one for each task. `targetCost` follows what the bolt takes on this loop for one
  // tuple, with all that it calls.
  Route(LoopState& state, const Edge& edge, const std::vector<Inlet*>& inlets, uint32_t& fullLanes,
        const Duration& targetCost);

  // `tuple` has its parent's lineage, and is given its own id.
  void send(Passing& tuple, TupleId parent, uint64_t ordinal) {
    if (only_ == nullptr) return choose(tuple, parent, ordinal);
    tuple.lineage.id = childId(parent, salt_, ordinal);
    only_->push(tuple);
  }
  void sendDirect(uint32_t task, Passing& tuple, TupleId parent, uint64_t ordinal);

  bool isDirect() const { return type_ == GroupingType::kDirect; }
  uint32_t taskCount() const { return static_cast<uint32_t>(lanes_.size()); }

 private:
  void sortByDistance(const Edge& edge);
  void choose(Passing& tuple, TupleId parent, uint64_t ordinal);
  uint64_t keyOf(const Message& message);
  Lane& lessUsedOfTwo(uint64_t key);
  Lane& shuffle();
  Lane* clearNearLane();
  Lane* farLaneWithRoom(uint64_t mostUnderWay, bool evenIfBusy);

  Lane* only_ = nullptr;
  uint64_t salt_;
  LoopState& state_;
  GroupingType type_;
  const Duration& targetCost_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  // On this loop, and on the others that a shuffle may use.
  std::vector<Lane*> near_;
  std::vector<Lane*> far_;
  size_t nextNear_ = 0;
  size_t nextFar_ = 0;
  std::vector<Field> fields_;
  std::vector<uint64_t> sentTo_;
  std::string scratch_;
};

}  // namespace millrace
