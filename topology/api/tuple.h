#pragma once

#include <cstdint>
#include <string>

#include "topology/api/status.h"
#include "topology/base/clock.h"
#include "topology/message/message.h"

namespace millrace {

struct TupleId {
  uint64_t high = 0;
  uint64_t low = 0;

  // 32 hex digits.
  std::string hex() const;
  bool operator==(const TupleId& other) const = default;
};

// Where a tuple comes from, apart from its properties.
struct Lineage {
  // A hash of the source's id, the path of bolts and the ordinal at each: the same on every retry.
  TupleId id;
  // Differs for each try of each source message.
  uint64_t attempt = 0;
  // For a selected item and whatever comes of it: what it was selected from (else 0), and where.
  uint64_t parent = 0;
  uint32_t ordinal = 0;
  bool last = false;
  // A bolt made the message, rather than passing on the source.
  bool derived = false;
  // The source had an id. If not, `id` is unique but differs when the broker delivers it again.
  bool stable = false;
  // Its source was joined with others, that failed, and this try is to show whose fault it was. A
  // bolt should join it only with tuples of the same attempt.
  bool alone = false;
};

// The component and stream that a tuple arrived from.
struct Origin {
  std::string component;
  std::string stream;
};

// How a tuple was made from its anchor.
struct Descent {
  enum class Kind : uint32_t { kEmitted, kForwarded, kItem, kLastItem };
  uint32_t ordinal = 0;
  Kind kind = Kind::kEmitted;
};

struct Tree;
struct HeldSlot;

// A message on its way through a topology. It is lent for the length of `execute`; a bolt that
// needs it longer calls `Collector::hold`.
class Tuple {
 public:
  Tuple(const Tuple&) = delete;
  Tuple& operator=(const Tuple&) = delete;

  const Message& message() const { return *message_; }
  const Lineage& lineage() const { return lineage_ != nullptr ? *lineage_ : deriveLineage(); }
  const Origin& origin() const { return *origin_; }

 private:
  friend struct TupleAccess;
  friend class Collector;

  Tuple(const Message& message, const Lineage& lineage, const Origin& origin, Tree* tree)
      : message_(&message), origin_(&origin), tree_(tree), lineage_(&lineage) {}
  Tuple(const Message& message, const Tuple& anchor, Descent descent, uint64_t salt,
        const Origin& origin, Tree* tree)
      : message_(&message),
        origin_(&origin),
        tree_(tree),
        anchor_(&anchor),
        salt_(salt),
        descent_(descent) {}
  const Lineage& deriveLineage() const;

  const Message* message_;
  const Origin* origin_;
  Tree* tree_;
  mutable const Lineage* lineage_ = nullptr;
  HeldSlot* slot_ = nullptr;
  mutable uint32_t emitted_ = 0;
  mutable bool answered_ = false;

  // Most bolts never ask for the lineage, so a tuple that comes by a call only says how to get it.
  const Tuple* anchor_ = nullptr;
  uint64_t salt_ = 0;
  Descent descent_;
  union {
    mutable Lineage derived_;
  };
};

// A tuple that a bolt keeps until it can answer. Its tree stays open meanwhile, and times out if
// nothing happens to it for `topology.message.timeout.secs`. Destroying one unanswered fails it.
class HeldTuple {
 public:
  HeldTuple() = default;
  HeldTuple(HeldTuple&& other) noexcept : tuple_(std::exchange(other.tuple_, nullptr)) {}
  HeldTuple& operator=(HeldTuple other) noexcept {
    std::swap(tuple_, other.tuple_);
    return *this;
  }
  ~HeldTuple() {
    if (tuple_) abandon();
  }

  explicit operator bool() const { return tuple_ != nullptr; }
  const Tuple& operator*() const { return *tuple_; }
  const Tuple* operator->() const { return tuple_; }

  // Each leaves this empty. An answer that comes after a timeout is counted and ignored.
  void ack() { settle(Status::ok()); }
  void settle(const Status& status);

  // Restarts the timeout. Emitting with this tuple as the anchor does too.
  void extend();
  // Often enough for the shortest timeout, for a bolt that waits under a limit of its own.
  static constexpr Duration kExtendEvery = std::chrono::milliseconds(250);

 private:
  friend struct TupleAccess;
  explicit HeldTuple(Tuple* tuple) : tuple_(tuple) {}
  void abandon();

  Tuple* tuple_ = nullptr;
};

}  // namespace millrace
