#include "tests/cluster_rig/loose_workers.h"

#include <fmt/core.h>

#include "deploy/node/node_folder.h"
#include "topology/transport/zmq_network.h"

namespace millrace::test {
namespace {

// The network is this process's own, so any port below those that the system hands out is free.
int takePorts(uint32_t count) {
  static int next = 10'000;
  return std::exchange(next, next + static_cast<int>(count));
}

Bundle packed(const std::string& file) {
  Problems problems;
  std::optional<Bundle> bundle = Bundle::pack(file, problems);
  if (!bundle) throw std::runtime_error(problems.describe());
  return *std::move(bundle);
}

}  // namespace

LooseWorkers::LooseWorkers(const std::string& file, uint32_t workers)
    : LooseWorkers(file, workers, {}) {}

LooseWorkers::LooseWorkers(const std::string& file, uint32_t workers, Options options)
    : options_(std::move(options)),
      bundle_(packed(file)),
      slots_(std::max<size_t>(workers, options_.hosts.size())),
      firstPort_(takePorts(slots_.size() * 2)) {
  bundle_.makeFirstRevision(workers, 1);
  std::string peers;
  for (uint32_t worker = 0; worker < slots_.size(); ++worker) {
    peers += fmt::format("{} 0 {}\n", worker, linkAddress(worker));
  }
  for (uint32_t worker = 0; worker < slots_.size(); ++worker) {
    folder_.write(fmt::format("{}/peers", worker), peers);
    give(worker, "record", bundle_.record.SerializeAsString());
    give(worker, "secrets", bundle_.secrets.SerializeAsString());
  }
}

void LooseWorkers::give(uint32_t worker, std::string_view file, std::string_view content) const {
  const Result<> given = NodeFolder(folder_.path(std::to_string(worker))).replace(file, content);
  if (!given) throw std::runtime_error(given.error().message);
}

Process& LooseWorkers::start(bool stranger) {
  if (stranger) {
    proto::Secrets secrets = bundle_.secrets;
    const LinkKeys keys = LinkKeys::generate();
    secrets.set_public_key(keys.publicKey);
    secrets.set_secret_key(keys.secretKey);
    give(started_, "secrets", secrets.SerializeAsString());
  }
  return restart(started_++);
}

Process& LooseWorkers::restart(uint32_t worker) {
  Slot& slot = slots_.at(worker);
  slot.earlierLog = log(worker);
  slot.process.reset();
  const std::string own = std::to_string(worker);
  const Words command{options_.program,    "worker", folder_.path(own),
                      "--index",           own,      "--listen",
                      linkAddress(worker), "--http", addressOf(worker, 0)};
  slot.process = std::make_unique<Process>(
      options_.hosts.empty() ? command : options_.hosts[worker]->networkCommand(command));
  return *slot.process;
}

void LooseWorkers::resize(uint32_t workers, const std::map<std::string, uint32_t>& parallelism) {
  proto::Size& size = *bundle_.record.mutable_size();
  size.set_epoch(size.epoch() + 1);
  size.set_workers(workers);
  for (const auto& [component, tasks] : parallelism) {
    (*size.mutable_parallelism())[component] = tasks;
  }
  for (uint32_t worker = 0; worker < slots_.size(); ++worker) {
    give(worker, "record", bundle_.record.SerializeAsString());
  }
}

std::string LooseWorkers::addressOf(uint32_t worker, int port) const {
  return fmt::format("{}:{}",
                     options_.hosts.empty() ? "127.0.0.1" : options_.hosts[worker]->address(),
                     firstPort_ + worker * 2 + port);
}

std::string LooseWorkers::log(uint32_t worker) const {
  const Slot& slot = slots_[worker];
  return slot.earlierLog + (slot.process ? slot.process->err() : "");
}

proto::Status LooseWorkers::status(uint32_t worker) const {
  const Result<http::Answer> answer =
      http::send({httpUrl(worker) + "/api/status", {"Authorization: Bearer " + secrets().token()}});
  proto::Status status;
  if (answer) status.ParseFromString(answer->body);
  return status;
}

}  // namespace millrace::test
