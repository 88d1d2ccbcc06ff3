#include "tools/cli/operate/scheduler_verb.h"
#include "tools/cli/operate/submission_arguments.h"

namespace millrace {
namespace {

class Submit final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    topology_.describe(arguments);
    arguments.optional("--dry-run", &submission_.dryRun, "Only shows what would change.");
    arguments.optional("--replace", &submission_.replace,
                       "Replaces another topology that has this name.");
    describeWait(arguments, "Seconds to wait for the workers to be ready");
    SchedulerVerb::describe(arguments);
    describeHosting(arguments);
  }

 private:
  ExitStatus runOn(Scheduler& scheduler) override {
    bundle_ = topology_.pack();
    if (!bundle_) return ExitStatus::kWrongCall;
    name_ = bundle_->record.name();
    submission_.workers = topology_.workers();
    return DeploymentVerb::runOn(scheduler);
  }

  ExitStatus runOn(Deployment& deployment) override {
    return conclude(deployment, deployment.submit(*bundle_, submission_),
                    submission_.dryRun ? "" : name_ + " is ready");
  }

  SubmissionArguments topology_;
  Deployment::Submission submission_;
  std::optional<Bundle> bundle_;
};

const VerbRegistration<Submit> kSubmit("submit",
                                       "Starts a topology in the background, or updates it.");

}  // namespace
}  // namespace millrace
