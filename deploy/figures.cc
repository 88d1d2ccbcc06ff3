#include "deploy/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "topology/metrics/histogram.h"

namespace millrace {
namespace {

constexpr double kMostOfTheTime = 0.6;

// Bolts share threads, so one can limit the flow with a small share of a thread that is all used.
bool isLimiting(const proto::Recent& recent) {
  return recent.capacity() >= kMostOfTheTime ||
         (recent.thread_load() >= 0.8 && recent.capacity() >= 0.2);
}

// When the spouts wait for room and no bolt is busy, it is the one where their messages lie.
std::optional<Bottleneck> findHolder(const std::vector<proto::TaskReport>& components) {
  uint64_t waitedFor = 0;
  const proto::TaskReport* holder = nullptr;
  for (const proto::TaskReport& total : components) {
    if (total.is_spout()) {
      if (total.recent().capacity() >= kMostOfTheTime) waitedFor += total.pending();
    } else if (holder == nullptr || total.pending() >= holder->pending()) {
      holder = &total;
    }
  }
  if (waitedFor == 0 || holder == nullptr || holder->pending() * 2 < waitedFor) return std::nullopt;
  return {{holder->component(),
           fmt::format("holding {} tuples while the spouts wait", holder->pending())}};
}

}  // namespace

std::optional<double> quantile(const proto::Histogram& durations, double share) {
  const auto& buckets = durations.buckets();
  double rank = share * std::accumulate(buckets.begin(), buckets.end(), 0.0);
  for (int bucket = 0; bucket < buckets.size(); ++bucket) {
    const auto count = static_cast<double>(buckets[bucket]);
    if (count > 0 && rank <= count)
      return Histogram::boundInSeconds(bucket) * (1 + rank / count) / 2;
    rank -= count;
  }
  return std::nullopt;
}

std::optional<Bottleneck> findBottleneck(const std::vector<proto::TaskReport>& components) {
  const proto::TaskReport* worst = nullptr;
  for (const proto::TaskReport& total : components) {
    if (total.is_spout() || !isLimiting(total.recent())) continue;
    // Of two that are both full, the later one is what the earlier waits for.
    if (worst == nullptr || total.recent().capacity() >= worst->recent().capacity()) worst = &total;
  }
  if (worst == nullptr) return findHolder(components);
  if (!worst->held_back().empty()) return {{worst->component(), worst->held_back()}};
  return {{worst->component(),
           fmt::format("busy {:.0f}% of the time", worst->recent().capacity() * 100)}};
}

proto::NamedCount rejectedBy(const proto::TaskReport& total, const proto::Status& status) {
  proto::NamedCount sum;
  for (const proto::NamedCount& stream : total.streams()) {
    const auto consumes = [&](const proto::EdgeInfo& edge) {
      return edge.from() == total.component() && edge.stream() == stream.name();
    };
    if (stream.count() == 0 || std::ranges::any_of(status.edges(), consumes)) continue;
    sum.set_count(sum.count() + stream.count());
    sum.set_per_second(sum.per_second() + stream.per_second());
  }
  return sum;
}

std::string brokerStateOf(const proto::TaskReport& total) {
  if (total.broker_clients() == 0) return {};
  if (total.connected() == 0) return "disconnected";
  return total.connected() == total.broker_clients() ? "connected" : "partly connected";
}

}  // namespace millrace
