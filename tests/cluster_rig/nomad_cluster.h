#pragma once

#include <map>
#include <memory>

#include "deploy/http/client.h"
#include "tests/cluster_rig/target.h"

namespace millrace::test {

// A Nomad agent on a host of its own, with everything that looks outside turned off.
class NomadAgent {
 public:
  explicit NomadAgent(const std::string& config);
  const Host& host() const { return host_; }
  // Throws, with its log, if it has ended.
  void checkRunning();

 private:
  ScratchFolder folder_;
  Host host_;
  Process process_;
};

// A server with ACLs, and three clients.
class NomadCluster {
 public:
  NomadCluster();

  // By Nomad's variables, with a token that has just what the docs ask for.
  const Target& target() const { return target_; }
  const std::string& address() const { return address_; }
  // A GET, or with a body a PUT, with the management token. Throws unless the answer is 200.
  std::string call(const std::string& path, std::optional<std::string> body = {}) const;
  // Makes a token with a policy for the default namespace.
  std::string tokenFor(const std::string& name, const std::string& rules) const;

  // Submits a file, to be run by the program under test.
  Words submission(const std::string& file, const Words& options = {}) const;
  const Host& hostOf(const std::string& name, size_t worker) const;
  // Sends SIGKILL to the worker's process.
  void killWorker(const std::string& name, size_t worker) const;
  // Kills all that runs on the host, with no word of it to anything that it was connected to.
  void vanish(const Host& host);
  // Starts clients until there are three, and waits for Nomad to have them.
  void replenish();

 private:
  NomadAgent server_;
  std::string address_;
  std::string managementToken_;
  Target target_;
  std::map<std::string, std::unique_ptr<NomadAgent>> clients_;
};

}  // namespace millrace::test
