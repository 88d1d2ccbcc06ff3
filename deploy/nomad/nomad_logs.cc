#include "deploy/nomad/nomad_logs.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdio>
#include <list>
#include <set>
#include <thread>

#include "deploy/nomad/allocations.h"
#include "deploy/nomad/nomad_job.h"

namespace millrace::nomad {
namespace {

// Nomad counts back in bytes.
constexpr uint64_t kBytesForEachLine = 2048;
constexpr uint64_t kMostLines = 50'000;

std::string logPath(const Placement& worker, uint64_t lastBytes, bool follow) {
  return fmt::format(
      "client/fs/logs/{}?task={}&type=stderr&plain=true&origin=end&offset={}&follow={}", worker.id,
      kTask, lastBytes, follow);
}

Result<std::string> lastLines(const NomadApi& api, const Placement& worker, uint64_t lines) {
  std::string text;
  const uint64_t bytes = (std::min(lines, kMostLines) + 1) * kBytesForEachLine;
  const Result<> read = api.stream(logPath(worker, bytes, false), false, [&](auto piece) {
    text += piece;
    return true;
  });
  if (!read) return Error{fmt::format("worker {}: {}", *worker.worker, read.error().message)};
  size_t start = text.size();
  for (; lines > 0 && start > 0; --lines) start = start < 2 ? 0 : text.rfind('\n', start - 2) + 1;
  return text.substr(start);
}

bool print(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
         std::fflush(stdout) == 0;
}

// Prints only whole lines, so that the workers' don't mix.
void followOne(const std::stop_token& stop, const NomadApi& api, const std::string& path,
               std::atomic<bool>& outputIsOpen) {
  std::string unprinted;
  const Result<> ended = api.stream(path, true, [&](std::string_view piece) {
    const size_t whole = (unprinted += piece).rfind('\n') + 1;
    if (!print({unprinted.data(), whole})) outputIsOpen = false;
    unprinted.erase(0, whole);
    return !stop.stop_requested();
  });
  if (!ended && !stop.stop_requested()) fmt::print(stderr, "{}\n", ended.error().message);
}

Result<> followAll(const NomadApi& api, const std::string& name, uint64_t lines) {
  std::atomic<bool> outputIsOpen = true;
  std::set<std::string> followed;
  std::list<std::jthread> followers;
  for (; outputIsOpen; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    const Result<std::vector<Placement>> workers = allocationsOf(api, name);
    if (!workers) return workers.error();
    if (workers->empty()) break;
    for (const Placement& worker : *workers) {
      if (followed.contains(worker.id)) continue;
      // One that has no log yet is tried again.
      const Result<std::string> past = lastLines(api, worker, lines);
      if (!past) continue;
      followed.insert(worker.id);
      followers.emplace_back(followOne, std::cref(api), logPath(worker, past->size(), true),
                             std::ref(outputIsOpen));
    }
  }
  return {};
}

}  // namespace

Result<> printLogs(const NomadApi& api, const std::string& name, uint64_t lines, bool follow) {
  if (follow) return followAll(api, name, lines);
  const Result<std::vector<Placement>> workers = allocationsOf(api, name);
  if (!workers) return workers.error();
  Result<> outcome;
  for (const Placement& worker : *workers) {
    if (const Result<std::string> text = lastLines(api, worker, lines)) {
      print(*text);
    } else {
      outcome = text.error();
    }
  }
  return outcome;
}

}  // namespace millrace::nomad
