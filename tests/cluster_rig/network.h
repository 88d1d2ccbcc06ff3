#pragma once

#include "tests/support/process.h"

// A network of several hosts, made of namespaces. It has no link to the machine's own, and no
// default route, so nothing in it can reach anything outside.
namespace millrace::test {

using Words = std::vector<std::string>;

// This process's address there.
inline constexpr std::string_view kHubAddress = "10.77.0.1";

// The first call moves this process into that network, and so must come before it has threads.
// Says why that can't be done on this machine; empty if it can.
std::string whyNoNetwork();
// The same, and that the schedulers and RabbitMQ must be installed.
std::string whyNoCluster();

// The path of a program that install-schedulers.sh has installed.
std::string schedulerProgram(std::string_view name);

// Its output. Throws if it fails.
std::string outputOf(const Words& command, const Process::Options& options = {});
// Throws, naming `what`, unless it comes to hold.
void await(const std::string& what, const std::function<bool()>& holds,
           std::chrono::milliseconds pause = std::chrono::milliseconds(50));

// Resets the TCP connections that hosts have to the hub, at the hub's end, and counts them.
size_t resetConnectionsWithHosts();

// It has its own address, name, mounts and processes. Destroying it kills all that runs on it.
class Host {
 public:
  Host();

  const std::string& name() const { return name_; }
  const std::string& address() const { return address_; }
  // The command line that runs `words` there.
  Words command(const Words& words) const;
  // The same in its network alone, as a direct child, which signals therefore reach.
  Words networkCommand(const Words& words) const;
  void setConnected(bool connected) const;
  // While false, its packets to that one address vanish. Those that come the other way arrive.
  void setReaches(std::string_view address, bool reaches) const;
  // Resets the TCP connections that it has open, and says how many there were.
  size_t resetConnections() const;

 private:
  explicit Host(int number);

  std::string name_;
  std::string address_;
  Process init_;
};

}  // namespace millrace::test
