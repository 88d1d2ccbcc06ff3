#include "tools/bench/rig.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "deploy/node/run.h"
#include "tools/bench/measuring.h"
#include "topology/base/file_descriptor.h"
#include "topology/definition/topology_file.h"

namespace millrace::bench {
namespace {

constexpr size_t kMappedBytes = sizeof(Board) + Board::kMostLatencies * sizeof(float);

struct Unmap {
  void operator()(Board* mapped) const { ::munmap(mapped, kMappedBytes); }
};
using MappedBoard = std::unique_ptr<Board, Unmap>;

MappedBoard mapBoard(int descriptor) {
  void* mapped = ::mmap(nullptr, kMappedBytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (mapped == MAP_FAILED || ::ftruncate(descriptor, kMappedBytes) != 0) {
    throw std::system_error(errno, std::generic_category(), "no shared memory");
  }
  return MappedBoard(static_cast<Board*>(mapped));
}

MappedBoard ownBoard;
std::vector<std::string> ownBodies;

Topology load(const std::string& text) {
  Problems problems;
  auto topology = loadTopology({std::make_shared<SourceFile>(SourceFile{"bench"}), text}, problems);
  if (!topology) throw std::runtime_error(problems.describe());
  return *std::move(topology);
}

double statusMegabytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  double kilobytes = 0;
  if (!(status >> kilobytes)) throw std::runtime_error(fmt::format("Linux gives no {}", key));
  return kilobytes / 1024;
}

// Not from this process's own rusage, which would take in the memory of the one that started it.
// Each worker is taken to be as large as the largest.
Memory memoryOf(const Topology& topology) {
  rusage workers{};
  ::getrusage(RUSAGE_CHILDREN, &workers);
  const double each = static_cast<double>(workers.ru_maxrss) / 1024;
  return {statusMegabytes("VmHWM:") + topology.config.workers * each, statusMegabytes("RssFile:")};
}

}  // namespace

Board& board() {
  return *ownBoard;
}

const std::vector<std::string>& loadedBodies() {
  return ownBodies;
}

int runRig(int boardDescriptor) {
  ownBoard = mapBoard(boardDescriptor);
  const Topology topology = load({std::istreambuf_iterator<char>(std::cin), {}});
  const auto has = [&](std::string_view type) {
    return std::ranges::count(topology.components, type, &ComponentDefinition::typeName) > 0;
  };
  if (has("samples")) ownBodies = board().feed.bodies();
  RunOptions options{.token = "bench"};
  if (const uint16_t port = board().feed.httpPort; port != 0) options.http = {"127.0.0.1", port};
  if (has("jms")) options.untilIdle = std::chrono::milliseconds(300);
  board().cpuSecondsToLoad = cpuSecondsOf(::getpid());
  board().loaded = Clock::now();
  const proto::Report report = runTopology(topology, options).report();
  board().memory = memoryOf(topology);
  std::string trouble = report.abort_reason();
  if (!report.failures().empty()) trouble += report.failures(0).reason();
  if (!trouble.empty()) throw std::runtime_error(trouble);
  return 0;
}

double Measurement::percentile(double share) const {
  return latencyMicroseconds.at(
      static_cast<size_t>(share * static_cast<double>(latencyMicroseconds.size() - 1)));
}

Measurement measure(const std::string& topology, const Feed& feed) {
  const FileDescriptor file(::memfd_create("board", 0));
  const MappedBoard shared = mapBoard(file.get());
  shared->feed = feed;
  const Command run = runCommand(
      {"/proc/self/exe", std::string(kRigOption), std::to_string(file.get())}, {topology});
  const float* times = shared->latencyMicroseconds();
  Measurement result{.sent = shared->sent,
                     .yield = {shared->messages, shared->bytes, shared->digest},
                     .cpuSeconds = run.cpuSeconds - shared->cpuSecondsToLoad,
                     .wallSeconds = run.wallSeconds - toSeconds(shared->loaded - run.began),
                     .memory = shared->memory,
                     .secondsToFirstOutput = toSeconds(shared->firstOutput.load() - run.began),
                     .latencyMicroseconds = {
                         times, times + std::min(shared->latencies.load(), Board::kMostLatencies)}};
  std::ranges::sort(result.latencyMicroseconds);
  return result;
}

}  // namespace millrace::bench
