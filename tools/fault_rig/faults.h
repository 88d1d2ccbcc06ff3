#pragma once

#include <span>

#include "tools/fault_rig/site.h"

namespace millrace::test {

struct Fault;

struct FaultKind {
  // What it acts on. No two faults of a storm act on the same one.
  enum class Target { kWorker, kHost, kBroker, kDisk, kSize };

  std::string_view name;
  Target target;
  // How many of its cards the deck has.
  int weight;
  // Returns once it has been undone.
  void (*strike)(Site& site, const Fault& fault);
};

struct Fault {
  const FaultKind* kind = nullptr;
  // Which worker, host or broker.
  uint32_t index = 0;
  // For whatever else its kind must choose.
  uint32_t choice = 0;
  // From the start of its storm.
  Duration after{};
  Duration length{};

  std::string describe() const;
};

// Faults that overlap.
using Storm = std::vector<Fault>;

std::span<const FaultKind> faultKinds();

// The kinds are dealt from a shuffled deck, so that a short run has them all. With no `names`, all
// kinds are in it.
std::vector<Storm> planStorms(uint64_t seed, size_t faults, Duration longest, const Words& names);

}  // namespace millrace::test
