#include "tools/bench/queues.h"

#include <fmt/core.h>

namespace millrace::bench {
namespace {

// As in tools/peers/common/Queues.java.
constexpr std::string_view kInput = "bench.in";
constexpr std::string_view kOutput = "bench.out";

}  // namespace

std::string Queues::Stage::topology() const {
  return fmt::format("spouts:{}\nbolts:{}\nstreams:{}\n", spouts, bolts, streams);
}

Queues::Queues(const Broker& broker, const Feed& feed)
    : feed_(feed),
      fill_{"\n  - {id: feed, type: samples}", broker.entry("fill", kInput),
            "\n  - {from: feed, to: fill}"},
      work_{broker.entry("in", kInput), feed.workload().bolts(1) + broker.entry("out", kOutput),
            feed.workload().streams()},
      take_{broker.entry("results", kOutput), "\n  - {id: tally, type: tally}",
            "\n  - {from: results, to: tally}"},
      takeBack_{broker.entry("results", kInput), take_.bolts, take_.streams} {}

uint64_t Queues::fill(uint64_t messages) const {
  Feed feed = feed_;
  feed.duration = Duration::max();
  feed.mostMessages = std::max<uint64_t>(messages / feed.bodyCount(), 1) * feed.bodyCount();
  return measure(fill_.topology(), feed).sent;
}

Yield Queues::takeOutputs() const {
  return measure(take_.topology(), feed_).yield;
}

uint64_t Queues::takeInputs() const {
  return measure(takeBack_.topology(), {}).yield.messages;
}

Measurement Queues::measureWork(uint64_t messages) const {
  const uint64_t sent = fill(messages);
  Measurement run = measure(work_.topology(), feed_);
  run.sent = sent;
  run.yield = takeOutputs();
  return run;
}

Measurement Queues::measureAtRate(double rate) const {
  Feed feed = feed_;
  feed.rate = rate;
  const Stage all{fill_.spouts + work_.spouts + take_.spouts,
                  fill_.bolts + work_.bolts + take_.bolts,
                  fill_.streams + work_.streams + take_.streams};
  return measure(all.topology(), feed);
}

}  // namespace millrace::bench
