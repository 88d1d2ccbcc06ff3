#pragma once

#include <deque>
#include <map>
#include <optional>
#include <thread>

#include "tests/cluster_rig/target.h"

namespace millrace::test {

// A real etcd, API server and controller manager, which makes the pods. No containers are run: a
// thread does the kubelet's part, and runs each pod's command on a Host.
class KubernetesCluster {
 public:
  // A pod with any other image waits, as one whose image can't be pulled.
  static constexpr const char* kImage = "millrace:test";

  KubernetesCluster();

  const Target& target() const { return target_; }
  std::string kubectl(Words words, std::string input = {}) const;

 private:
  struct Pod {
    ScratchFolder folder;
    Host host;
    std::string annotations;
    std::optional<Process> process;
  };

  Process& startServer(std::string_view program, Words options);
  void tendPods();
  void tend(const JsonView& object);
  bool project(const JsonView& volume, Pod& pod) const;
  void start(const JsonView& object, Pod& pod);

  ScratchFolder folder_;
  Target target_;
  std::deque<Process> servers_;
  // By uid.
  std::map<std::string, Pod> pods_;
  // The cluster's DNS.
  std::map<std::string, std::string> addresses_;
  std::jthread kubelet_;
};

}  // namespace millrace::test
