#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "deploy/endpoints/endpoints.h"
#include "tools/cli/watch/watched.h"
#include "topology/base/json_object.h"
#include "topology/metrics/taps.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

constexpr Duration kPollInterval = std::chrono::milliseconds(300);
// Long enough for a worker to be restarted.
constexpr Duration kPatience = std::chrono::seconds(10);

// An id may have dots of its own, so the longest one that fits is taken.
void aim(proto::TapOrder& order, const std::string& target, const proto::Status& status) {
  size_t length = 0;
  for (const proto::ComponentInfo& component : status.components()) {
    if ((target + ".").starts_with(component.id() + "."))
      length = std::max(length, component.id().size());
  }
  if (length == 0) length = std::min(target.find('.'), target.size());
  order.set_component(target.substr(0, length));
  order.set_stream(target.substr(std::min(length + 1, target.size())));
}

// One from each answer in turn, so that no process crowds out the others.
std::vector<std::string> interleaved(const std::vector<std::string>& answers) {
  std::vector<std::istringstream> streams(answers.begin(), answers.end());
  std::vector<std::string> lines;
  for (size_t before = SIZE_MAX; std::exchange(before, lines.size()) != lines.size();) {
    for (std::istringstream& stream : streams) {
      if (std::string line; std::getline(stream, line)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

class Tap final : public WatchingVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.required("BOLT", &target_, "A bolt or spout, or one of its streams as BOLT.STREAM.");
    arguments.optional(
        "--filter", &filters_,
        "NAME=VALUE or NAME~PART, for a header, a property or `body`. All must hold.");
    arguments.optional("--rate", &rate_, "The most messages a second; 10 by default.");
    arguments.optional("--count", &count_, "Stops after this many.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus watch(const Watched& topology) override {
    const Result<proto::Status> status = topology.status();
    if (!status) return topology.complainOf(status.error());
    if (status->components().empty())
      return complain(ExitStatus::kRunTimeFailure, "none of its workers is running");
    proto::TapOrder order;
    order.set_id(randomBits());
    order.set_per_second(rate_.value_or(10));
    order.mutable_filters()->Assign(filters_.begin(), filters_.end());
    aim(order, target_, *status);
    if (const Result<> sound = checkTap(order, *status); !sound) {
      return complain(ExitStatus::kWrongCall, sound.error().message);
    }
    return follow(topology, order);
  }

  ExitStatus follow(const Watched& topology, const proto::TapOrder& order) const {
    // Each thread keeps to the rate too, but only here is their sum known.
    RateLimit limit(order.per_second());
    uint64_t left = count_.value_or(UINT64_MAX);
    for (TimePoint giveUpAt; left > 0; std::this_thread::sleep_for(kPollInterval)) {
      const Result<std::vector<std::string>> answers = topology.askAll(tapPath(order));
      const TimePoint now = Clock::now();
      if (!answers && now > giveUpAt)
        return complain(ExitStatus::kRunTimeFailure, answers.error().message);
      if (!answers) continue;
      giveUpAt = now + kPatience;
      for (const std::string& line : interleaved(*answers)) {
        if (left == 0 || !limit.hasRoom(now)) break;
        limit.take(now);
        --left;
        // The reader has gone, as `head` does.
        if (std::puts(terminalSafeJson(line).c_str()) < 0 || std::fflush(stdout) != 0) left = 0;
      }
    }
    return ExitStatus::kSuccess;
  }

  std::string target_;
  std::vector<std::string> filters_;
  std::optional<double> rate_;
  std::optional<uint64_t> count_;
};

const VerbRegistration<Tap> kTap("tap", "Prints a live sample of what a bolt or a spout emits.");

}  // namespace
}  // namespace millrace
