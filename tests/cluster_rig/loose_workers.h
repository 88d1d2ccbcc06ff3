#pragma once

#include "deploy/bundle.h"
#include "deploy/http/client.h"
#include "tests/cluster_rig/network.h"

namespace millrace::test {

// A cluster's workers, with no scheduler. Threads may each act on a worker of their own.
class LooseWorkers {
 public:
  struct Options {
    // One for each worker that there can be. With none, they are on loopback.
    std::vector<const Host*> hosts;
    std::string program = millraceCommand({}).front();
  };
  LooseWorkers(const std::string& file, uint32_t workers);
  LooseWorkers(const std::string& file, uint32_t workers, Options options);

  // Starts the next one. With `stranger` it has link keys of its own.
  Process& start(bool stranger = false);
  // Starts that one, in place of any earlier process, which is killed.
  Process& restart(uint32_t worker);
  Process& process(uint32_t worker) { return *slots_[worker].process; }
  // Begins a new epoch. Workers that it adds or removes are the caller's to start and stop.
  void resize(uint32_t workers, const std::map<std::string, uint32_t>& parallelism);
  // Replaces a file of its folder.
  void give(uint32_t worker, std::string_view file, std::string_view content) const;

  const proto::Secrets& secrets() const { return bundle_.secrets; }
  std::string httpUrl(uint32_t worker) const { return "http://" + addressOf(worker, 0); }
  std::string linkAddress(uint32_t worker) const { return addressOf(worker, 1); }
  // Empty while it does not answer.
  proto::Status status(uint32_t worker) const;
  // Of all the processes that have been that worker.
  std::string log(uint32_t worker) const;

 private:
  struct Slot {
    std::unique_ptr<Process> process;
    std::string earlierLog;
  };

  std::string addressOf(uint32_t worker, int port) const;

  Options options_;
  ScratchFolder folder_;
  Bundle bundle_;
  std::vector<Slot> slots_;
  int firstPort_;
  uint32_t started_ = 0;
};

}  // namespace millrace::test
