#include "tests/cluster_rig/loose_workers.h"

#include <fmt/core.h>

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
    : firstPort_(takePorts(workers * 2)), bundle_(packed(file)) {
  bundle_.makeFirstRevision(workers, 1);
}

Process& LooseWorkers::start(bool stranger) {
  const auto index = static_cast<uint32_t>(processes_.size());
  const std::string own = std::to_string(index);
  proto::Secrets secrets = bundle_.secrets;
  if (stranger) {
    const LinkKeys keys = LinkKeys::generate();
    secrets.set_public_key(keys.publicKey);
    secrets.set_secret_key(keys.secretKey);
  }
  std::string peers;
  for (uint32_t worker = 0; worker < bundle_.record.size().workers(); ++worker) {
    peers += fmt::format("{} 0 {}\n", worker, linkAddress(worker));
  }
  folder_.write(own + "/record", bundle_.record.SerializeAsString());
  folder_.write(own + "/secrets", secrets.SerializeAsString());
  folder_.write(own + "/peers", peers);
  return processes_.emplace_back(
      millraceCommand({"worker", folder_.path(own), "--index", own, "--listen", linkAddress(index),
                       "--http", httpUrl(index).substr(std::size("http://") - 1)}));
}

std::string LooseWorkers::httpUrl(uint32_t worker) const {
  return fmt::format("http://127.0.0.1:{}", firstPort_ + worker * 2);
}

std::string LooseWorkers::linkAddress(uint32_t worker) const {
  return fmt::format("127.0.0.1:{}", firstPort_ + worker * 2 + 1);
}

proto::Status LooseWorkers::status(uint32_t worker) const {
  const Result<http::Answer> answer =
      http::send({httpUrl(worker) + "/api/status", {"Authorization: Bearer " + secrets().token()}});
  proto::Status status;
  if (answer) status.ParseFromString(answer->body);
  return status;
}

}  // namespace millrace::test
