#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "topology/base/clock.h"

namespace millrace {

// Durations in buckets that double, as proto/control.proto describes them.
struct Histogram {
  static constexpr size_t kBuckets = 32;
  static constexpr int kFirstBoundBits = 7;

  std::array<uint64_t, kBuckets> buckets{};
  Duration total{};

  void add(Duration duration, uint32_t weight) {
    const auto nanoseconds = static_cast<uint64_t>(std::max<int64_t>(duration.count(), 1));
    const size_t bucket = std::bit_width((nanoseconds - 1) >> kFirstBoundBits);
    buckets[std::min(bucket, kBuckets - 1)] += weight;
    total += duration * weight;
  }

  static double boundInSeconds(size_t bucket) {
    return static_cast<double>(uint64_t{1} << (bucket + kFirstBoundBits)) / 1e9;
  }
};

}  // namespace millrace
