#include "tests/cluster_rig/network.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace millrace::test {
namespace {

std::string enterNetwork() {
  if (::unshare(CLONE_NEWNET) != 0) {
    return fmt::format("cannot make a network namespace ({}); that takes root", strerror(errno));
  }
  // The verbs must not take the user's own cluster, nor a proxy.
  for (const char* name :
       {"NOMAD_ADDR", "NOMAD_TOKEN", "NOMAD_NAMESPACE", "NOMAD_REGION", "KUBECONFIG", "http_proxy",
        "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"}) {
    ::unsetenv(name);
  }
  try {
    outputOf({"ip", "-batch", "-"},
             {fmt::format("link set lo up\nlink add hub type bridge\n"
                          "link set hub address 02:00:00:00:00:01 up\naddress add {}/24 dev hub\n",
                          kHubAddress)});
    const Host trial;
  } catch (const std::exception& error) {
    return fmt::format("cannot make hosts out of namespaces: {}", error.what());
  }
  return {};
}

int nextHostNumber() {
  static int number = 9;
  return ++number;
}

Words joined(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

size_t reset(const Words& prefix) {
  // Outside the rig's own network this would reach the machine's connections.
  if (const std::string why = whyNoNetwork(); !why.empty()) throw std::runtime_error(why);
  const Words command{"ss",    "--kill",      "--tcp", "--numeric",   "--no-header",
                      "state", "established", "dst",   "10.77.0.0/24"};
  return std::ranges::count(outputOf(joined(prefix, command)), '\n');
}

}  // namespace

std::string whyNoNetwork() {
  static const std::string kReason = enterNetwork();
  return kReason;
}

std::string whyNoCluster() {
  for (const auto& [variable, script] : {std::pair("MILLRACE_SCHEDULERS", "install-schedulers.sh"),
                                         {"MILLRACE_RABBITMQ", "install-brokers.sh"}}) {
    if (std::getenv(variable) != nullptr) continue;
    return fmt::format("{} is not set; run: eval \"$(tools/scripts/{})\"", variable, script);
  }
  return whyNoNetwork();
}

size_t resetConnectionsWithHosts() {
  return reset({});
}

std::string schedulerProgram(std::string_view name) {
  return fmt::format("{}/bin/{}", std::getenv("MILLRACE_SCHEDULERS"), name);
}

std::string outputOf(const Words& command, const Process::Options& options) {
  Finished finished = Process(command, options).wait();
  if (finished.status == 0) return std::move(finished.out);
  throw std::runtime_error(
      fmt::format("{}: {}{}", fmt::join(command, " "), finished.out, finished.err));
}

void await(const std::string& what, const std::function<bool()>& holds,
           std::chrono::milliseconds pause) {
  const auto holdsOrPause = [&] {
    if (holds()) return true;
    std::this_thread::sleep_for(pause);
    return false;
  };
  if (!eventually(holdsOrPause, std::chrono::seconds(90))) {
    throw std::runtime_error("gave up waiting for " + what);
  }
}

Host::Host() : Host(nextHostNumber()) {}

// A fresh /sys hides the machine's cgroups, which Nomad would otherwise take in hand.
Host::Host(int number)
    : name_(fmt::format("host{}", number)),
      address_(fmt::format("10.77.0.{}", number)),
      init_({"setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--mount", "--uts", "--pid",
             "--kill-child", "--mount-proc", "sh", "-ec",
             "hostname $0; umount -l /sys; mount -t sysfs sysfs /sys; echo up; exec sleep infinity",
             name_}) {
  eventually([&] { return !init_.out().empty() || !init_.running(); });
  if (!init_.running()) throw std::runtime_error(init_.err());
  outputOf({"ip", "-batch", "-"}, {fmt::format("link add {0} type veth peer name eth0 netns {1}\n"
                                               "link set {0} master hub up\n",
                                               name_, init_.pid())});
  outputOf(
      command({"ip", "-batch", "-"}),
      {fmt::format("link set lo up\naddress add {}/24 dev eth0\nlink set eth0 up\n", address_)});
}

Words Host::command(const Words& words) const {
  return networkCommand(joined(
      {"--mount", "--uts", fmt::format("--pid=/proc/{}/ns/pid_for_children", init_.pid())}, words));
}

Words Host::networkCommand(const Words& words) const {
  return joined({"nsenter", fmt::format("--target={}", init_.pid()), "--net"}, words);
}

// Nothing has that hardware address, so the sender gets no error.
void Host::setReaches(std::string_view address, bool reaches) const {
  outputOf(
      networkCommand({"ip", "-batch", "-"}),
      {reaches ? fmt::format("neighbour delete {} dev eth0\n", address)
               : fmt::format("neighbour replace {} dev eth0 lladdr 02:00:00:00:00:ff\n", address)});
}

size_t Host::resetConnections() const {
  return reset(networkCommand({}));
}

// Off the bridge, its own link stays up and its packets just vanish.
void Host::setConnected(bool connected) const {
  outputOf({"ip", "-batch", "-"},
           {fmt::format("link set {} {}\n", name_, connected ? "master hub" : "nomaster")});
}

}  // namespace millrace::test
