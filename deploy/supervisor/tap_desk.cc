#include "deploy/supervisor/tap_desk.h"

#include <fmt/core.h>

#include <utility>

namespace millrace {
namespace {

constexpr Duration kLease = std::chrono::seconds(10);
constexpr size_t kMostUnread = 8 << 20;

}  // namespace

Result<std::string> TapDesk::collect(const proto::TapOrder& order, TimePoint now) {
  if (taps_.size() >= kMostTaps && !taps_.contains(order.id())) {
    return Error{fmt::format("{} taps are open already; end one, and wait {:g} s", kMostTaps,
                             toSeconds(kLease))};
  }
  Tap& tap = taps_.try_emplace(order.id(), Tap{order}).first->second;
  tap.lastRead = now;
  return std::exchange(tap.lines, {});
}

void TapDesk::deliver(const proto::TapSample& sample) {
  const auto tap = taps_.find(sample.tap());
  if (tap != taps_.end() && tap->second.lines.size() < kMostUnread) {
    tap->second.lines += sample.json_line();
  }
}

void TapDesk::list(proto::Command& orders, TimePoint now) {
  std::erase_if(taps_, [&](const auto& entry) { return now - entry.second.lastRead > kLease; });
  orders.clear_taps();
  for (const auto& [id, tap] : taps_) *orders.add_taps() = tap.order;
}

}  // namespace millrace
