#pragma once

#include <array>
#include <atomic>
#include <string>

#include "topology/config/value_types.h"

namespace millrace {

enum class LimitKey : uint8_t {
  kMessageBytes,
  kFileBytes,
  kXmlDepth,
  kJsonDepth,
  kEntityBytes,
  kDtdBytes,
  kXmlNames,
  kItems,
  kItemBytes,
  kRegexBytes,
  kFrameBytes,
  kRequestBytes,
};

// What bounds the cost of one message or request. Each is a key of a topology's config.
class Limits {
 public:
  Limits();

  uint64_t operator[](LimitKey limit) const { return amounts_[static_cast<size_t>(limit)].bytes; }
  uint64_t& operator[](LimitKey limit) { return amounts_[static_cast<size_t>(limit)].bytes; }
  // For an error: "the limit of 1024 levels (topology.max.xml.depth)".
  std::string wording(LimitKey limit) const;

  void describe(Keys& keys);
  void check(const Given& given) const;

  // A process runs one topology, so its parsers need not be handed these. Loading a topology
  // enforces its limits, and so does starting a worker.
  static const Limits& inForce() {
    const Limits* enforced = enforced_.load(std::memory_order_acquire);
    return enforced != nullptr ? *enforced : defaults();
  }
  void enforce() const;

 private:
  static const Limits& defaults();
  static std::atomic<const Limits*> enforced_;

  // Those that are counts, too.
  std::array<ByteSize, static_cast<size_t>(LimitKey::kRequestBytes) + 1> amounts_;
};

inline uint64_t most(LimitKey limit) {
  return Limits::inForce()[limit];
}

inline std::string wordingOf(LimitKey limit) {
  return Limits::inForce().wording(limit);
}

}  // namespace millrace
