#pragma once

#include <deque>

#include "deploy/bundle.h"
#include "deploy/http/client.h"
#include "tests/cluster_rig/network.h"

namespace millrace::test {

// A cluster's workers on loopback, with no scheduler.
class LooseWorkers {
 public:
  LooseWorkers(const std::string& file, uint32_t workers);

  // Starts the next one. With `stranger` it has link keys of its own.
  Process& start(bool stranger = false);
  const proto::Secrets& secrets() const { return bundle_.secrets; }
  std::string httpUrl(uint32_t worker) const;
  std::string linkAddress(uint32_t worker) const;
  // Empty while it does not answer.
  proto::Status status(uint32_t worker) const;

 private:
  int firstPort_;
  ScratchFolder folder_;
  Bundle bundle_;
  std::deque<Process> processes_;
};

}  // namespace millrace::test
