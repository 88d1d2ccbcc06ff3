#include "tools/cli/operate/scheduler_verb.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "deploy/kubernetes/kubernetes_scheduler.h"
#include "deploy/local/local_scheduler.h"
#include "deploy/nomad/nomad_scheduler.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

void say(const std::string& line) {
  fmt::print("{}\n", printable(line));
  std::fflush(stdout);
}

}  // namespace

std::string ownProgram() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

void SchedulerVerb::describe(Arguments& arguments) {
  arguments.optional("--local", &local_, "On this machine, even if NOMAD_ADDR is set.");
  arguments.optional("--nomad", &nomad_,
                     "On the Nomad cluster at this URL; NOMAD_ADDR by default.");
  arguments.optional("--kubernetes", &kubernetes_, "On the cluster that kubectl reaches.");
  arguments.optional("--namespace", &namespace_, "The Nomad or Kubernetes namespace.");
  arguments.optional("--context", &context_, "In place of kubectl's current context.");
}

void SchedulerVerb::describeHosting(Arguments& arguments) {
  arguments.optional("--program", &program_,
                     "On Nomad, the path of millrace on the hosts; on their PATH by default.");
  arguments.optional("--image", &image_, "On Kubernetes, an image that has millrace on its PATH.");
  arguments.optional("--memory", &memoryMb_,
                     "On a cluster, megabytes for each worker; 512 by default.");
}

Result<std::unique_ptr<Scheduler>> SchedulerVerb::chooseScheduler() const {
  if (std::ranges::count(std::array{local_, nomad_.has_value(), kubernetes_}, true) > 1) {
    return Error{"give only one of --local, --nomad and --kubernetes"};
  }
  const char* usual = local_ || kubernetes_ ? nullptr : std::getenv("NOMAD_ADDR");
  const std::string address = nomad_.value_or(usual != nullptr ? usual : "");
  const bool onNomad = nomad_ || !address.empty();
  if (program_ && !onNomad) return Error{"--program goes with --nomad"};
  if ((image_ || context_) && !kubernetes_)
    return Error{"--image and --context go with --kubernetes"};
  if (kubernetes_) return makeKubernetesScheduler({context_, namespace_}, {image_, memoryMb_});
  if (!onNomad) {
    if (namespace_ || memoryMb_)
      return Error{"--namespace and --memory go with --nomad or --kubernetes"};
    return makeLocalScheduler(ownProgram());
  }
  if (!address.starts_with("http://") && !address.starts_with("https://")) {
    return Error{fmt::format("{} must be a URL, such as http://127.0.0.1:4646",
                             nomad_ ? "--nomad" : "NOMAD_ADDR")};
  }
  return makeNomadScheduler({address, namespace_}, {program_, memoryMb_});
}

ExitStatus SchedulerVerb::run() {
  const Result<std::unique_ptr<Scheduler>> scheduler = chooseScheduler();
  if (!scheduler) return complain(ExitStatus::kWrongCall, scheduler.error().message);
  return runOn(**scheduler);
}

ExitStatus DeploymentVerb::runOn(Scheduler& scheduler) {
  Deployment::Options options{.progress = say};
  if (wait_) options.patience = *wait_;
  Deployment deployment(scheduler, name_, options);
  return runOn(deployment);
}

void DeploymentVerb::describeName(Arguments& arguments) {
  arguments.required("NAME", &name_, "The submitted topology.");
}

void DeploymentVerb::describeWait(Arguments& arguments, std::string help) {
  arguments.optional("--wait", &wait_, std::move(help) + "; 60 by default.");
}

ExitStatus DeploymentVerb::conclude(const Deployment& deployment, const Result<>& result,
                                    const std::string& done) {
  if (!result) {
    return complain(deployment.wasRefused() ? ExitStatus::kWrongCall : ExitStatus::kRunTimeFailure,
                    result.error().message);
  }
  if (!done.empty()) say(done);
  return ExitStatus::kSuccess;
}

}  // namespace millrace
