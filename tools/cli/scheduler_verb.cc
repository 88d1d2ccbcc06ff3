#include "tools/cli/scheduler_verb.h"

#include <fmt/core.h>

#include <filesystem>

#include "deploy/local/local_scheduler.h"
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

void SchedulerVerb::describe(Arguments& /*arguments*/) {}

ExitStatus SchedulerVerb::run() {
  return runOn(*makeLocalScheduler(ownProgram()));
}

ExitStatus DeploymentVerb::runOn(Scheduler& scheduler) {
  Deployment::Options options{.progress = say};
  constexpr double kLongestWait = 1e9;
  if (waitSeconds_) options.patience = fromSeconds(std::min(*waitSeconds_, kLongestWait));
  Deployment deployment(scheduler, name_, options);
  return runOn(deployment);
}

void DeploymentVerb::describeName(Arguments& arguments) {
  arguments.required("NAME", &name_, "The submitted topology.");
}

void DeploymentVerb::describeWait(Arguments& arguments, std::string help) {
  arguments.optional("--wait", &waitSeconds_, std::move(help) + "; 60 by default.");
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
