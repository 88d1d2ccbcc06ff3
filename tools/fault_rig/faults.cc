#include "tools/fault_rig/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <random>

namespace millrace::test {
namespace {

using Target = FaultKind::Target;

Server& serverOf(Site& site, const Fault& fault) {
  return site.server(fault.index == 0 ? Broker::kRabbitClassic : Broker::kArtemis);
}

// Calls `set(true)`, and `set(false)` when the fault's time is up.
void hold(const Fault& fault, const std::function<void(bool)>& set) {
  set(true);
  std::this_thread::sleep_for(fault.length);
  set(false);
}

void freeze(const Process& process, const Fault& fault) {
  hold(fault, [&](bool on) { process.signalGroup(on ? SIGSTOP : SIGCONT); });
}

void killWorker(Site& site, const Fault& fault) {
  Process& process = site.workers().process(fault.index);
  if (!process.running()) throw std::runtime_error("a worker had ended by itself");
  process.signal(SIGKILL);
  // Half of them are back before their peers give their tasks to others.
  if (fault.choice % 2 == 0) std::this_thread::sleep_for(fault.length);
  site.workers().restart(fault.index);
}

void stopWorker(Site& site, const Fault& fault) {
  freeze(site.workers().process(fault.index), fault);
}

void reset(Site& site, const Fault& fault) {
  await("a connection to reset", [&] { return site.host(fault.index).resetConnections() > 0; });
}

void partition(Site& site, const Fault& fault) {
  hold(fault, [&](bool on) { site.host(fault.index).setConnected(!on); });
}

// From the brokers, or from one other host.
void cutOneWay(Site& site, const Fault& fault) {
  const uint32_t other = fault.choice % Site::kSteadyWorkers;
  const std::string_view address = other == fault.index ? kHubAddress : site.host(other).address();
  hold(fault, [&](bool on) { site.host(fault.index).setReaches(address, !on); });
}

void restartBroker(Site& site, const Fault& fault) {
  serverOf(site, fault).stop();
  serverOf(site, fault).start();
}

void crashBroker(Site& site, const Fault& fault) {
  serverOf(site, fault).crash();
  serverOf(site, fault).start();
}

void stopBroker(Site& site, const Fault& fault) {
  freeze(serverOf(site, fault).process(), fault);
}

void stallFiles(Site& site, const Fault& fault) {
  std::vector<FileDescriptor> locks;
  for (const Route& route : kRoutes) {
    if (!route.sink) locks.push_back(site.disk().lock(Site::fileOf(route)));
  }
  std::this_thread::sleep_for(fault.length);
}

void fillDisk(Site& site, const Fault& fault) {
  hold(fault, [&](bool on) { site.disk().setFull(on); });
}

void rescale(Site& site, const Fault& fault) {
  site.rescale(1 + fault.choice % 8, 1 + fault.choice / 8 % 3);
}

constexpr FaultKind kKinds[] = {
    {"kill-worker", Target::kWorker, 4, killWorker},
    {"stop-worker", Target::kWorker, 2, stopWorker},
    {"reset", Target::kHost, 3, reset},
    {"partition", Target::kHost, 2, partition},
    {"cut-one-way", Target::kHost, 1, cutOneWay},
    {"restart-broker", Target::kBroker, 1, restartBroker},
    {"kill-broker", Target::kBroker, 1, crashBroker},
    {"stop-broker", Target::kBroker, 1, stopBroker},
    {"stall-file", Target::kDisk, 1, stallFiles},
    {"fill-disk", Target::kDisk, 1, fillDisk},
    {"rescale", Target::kSize, 3, rescale},
};

uint32_t countOf(Target target) {
  if (target == Target::kWorker || target == Target::kHost) return Site::kSteadyWorkers;
  return target == Target::kBroker ? 2 : 1;
}

std::vector<const FaultKind*> deckOf(const Words& names) {
  std::vector<const FaultKind*> deck;
  for (const FaultKind& kind : kKinds) {
    if (names.empty() || std::ranges::count(names, kind.name) > 0) {
      deck.insert(deck.end(), kind.weight, &kind);
    }
  }
  return deck;
}

}  // namespace

std::string Fault::describe() const {
  if (kind->target == Target::kBroker) {
    return fmt::format("{} {}", kind->name, index == 0 ? "RabbitMQ" : "Artemis");
  }
  return countOf(kind->target) > 1 ? fmt::format("{} {}", kind->name, index)
                                   : std::string(kind->name);
}

std::span<const FaultKind> faultKinds() {
  return kKinds;
}

std::vector<Storm> planStorms(uint64_t seed, size_t faults, Duration longest, const Words& names) {
  std::mt19937_64 random(seed);
  const auto fraction = [&] { return std::uniform_real_distribution()(random); };
  std::vector<const FaultKind*> deck;
  std::vector<Storm> storms;
  for (size_t room = 0; faults > 0; --faults, --room, deck.pop_back()) {
    if (deck.empty()) std::ranges::shuffle(deck = deckOf(names), random);
    const Target target = deck.back()->target;
    Fault fault{.kind = deck.back(),
                .index = static_cast<uint32_t>(random() % countOf(target)),
                .choice = static_cast<uint32_t>(random()),
                .after = fromSeconds(0.3 + fraction() * toSeconds(longest) / 6),
                .length = fromSeconds(toSeconds(longest) * std::pow(12, -fraction()))};
    const auto clashes = [&](const Fault& other) {
      return other.kind->target == target && other.index == fault.index;
    };
    if (room > 0 && std::ranges::any_of(storms.back(), clashes)) {
      fault.index = (fault.index + 1) % countOf(target);
    }
    if (room == 0 || std::ranges::any_of(storms.back(), clashes)) {
      storms.emplace_back();
      room = 3 + random() % 4;
    }
    storms.back().push_back(fault);
  }
  return storms;
}

}  // namespace millrace::test
