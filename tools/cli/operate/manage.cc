#include <algorithm>

#include "tools/cli/operate/scheduler_verb.h"
#include "topology/base/text.h"

// The small verbs that act on a submitted topology.
namespace millrace {
namespace {

class Scale final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.optional("BOLT=N", &sizes_, "How many tasks a bolt or a spout is to have.");
    arguments.optional("--workers", &workers_, "How many workers there are to be.");
    describeWait(arguments, "Seconds to wait for the change to settle");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Deployment& deployment) override {
    Scaling scaling;
    if (workers_) scaling.workers = std::min<uint64_t>(*workers_, UINT32_MAX);
    for (const std::string& size : sizes_) {
      const size_t equals = size.rfind('=');
      const auto tasks = parseNumber<uint32_t>(std::string_view(size).substr(equals + 1));
      if (equals == std::string::npos || !tasks) {
        return complain(ExitStatus::kWrongCall,
                        "expected BOLT=N, such as items=8, but got " + size);
      }
      scaling.tasks[size.substr(0, equals)] = *tasks;
    }
    if (sizes_.empty() && !workers_)
      return complain(ExitStatus::kWrongCall, "give BOLT=N, --workers N, or both");
    return conclude(deployment, deployment.scale(scaling), name_ + " is scaled");
  }

  std::vector<std::string> sizes_;
  std::optional<uint64_t> workers_;
};

template <bool kActive>
class SetActive final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    describeWait(arguments, "Seconds to wait for the workers to follow");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Deployment& deployment) override {
    return conclude(deployment, deployment.setActive(kActive),
                    name_ + (kActive ? " is active" : " is deactivated"));
  }
};

class Kill final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    describeWait(arguments, "Seconds to let pending messages finish before they are given back");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Deployment& deployment) override {
    return conclude(deployment, deployment.kill(), name_ + " is stopped");
  }
};

class Logs final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.optional("--lines", &lines_, "How many of the last lines; 200 by default.");
    arguments.optional("-f,--follow", &follow_, "Goes on printing new lines.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Deployment& deployment) override {
    return conclude(deployment, deployment.printLogs(lines_.value_or(200), follow_), "");
  }

  std::optional<uint64_t> lines_;
  bool follow_ = false;
};

const VerbRegistration<Scale> kScale("scale", "Changes a running topology's tasks or workers.");
const VerbRegistration<SetActive<true>> kActivate("activate",
                                                  "Lets a topology's spouts emit again.");
const VerbRegistration<SetActive<false>> kDeactivate("deactivate", "Pauses a topology's spouts.");
const VerbRegistration<Kill> kKill("kill", "Drains a topology, then stops and forgets it.");
const VerbRegistration<Logs> kLogs("logs", "Prints a topology's log.");

}  // namespace
}  // namespace millrace
