#include <algorithm>
#include <filesystem>

#include "tools/cli/definition.h"
#include "tools/cli/scheduler_verb.h"

namespace millrace {
namespace {

class Submit final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_, "The topology.");
    arguments.optional("--name", &name_, "In place of the file's name for it.");
    arguments.optional("--workers", &workers_, "In place of the file's number of workers.");
    arguments.optional("--file-root", &fileRoots_,
                       "A folder beneath which a path built from message data may lie.");
    arguments.optional("--dry-run", &submission_.dryRun, "Only shows what would change.");
    arguments.optional("--replace", &submission_.replace,
                       "Replaces another topology that has this name.");
    describeWait(arguments, "Seconds to wait for the workers to be ready");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Scheduler& scheduler) override {
    Problems problems;
    bundle_ = Bundle::pack(file_, problems);
    printProblems(problems);
    if (!bundle_) return ExitStatus::kWrongCall;
    for (const std::string& root : fileRoots_) {
      bundle_->record.add_file_roots(
          bundle_->topology.config.fileRoots.emplace_back(std::filesystem::absolute(root)));
    }
    if (name_.empty()) name_ = bundle_->topology.name;
    if (workers_) submission_.workers = std::min<uint64_t>(*workers_, UINT32_MAX);
    return DeploymentVerb::runOn(scheduler);
  }

  ExitStatus runOn(Deployment& deployment) override {
    return conclude(deployment, deployment.submit(*bundle_, submission_),
                    submission_.dryRun ? "" : name_ + " is ready");
  }

  std::string file_;
  std::optional<uint64_t> workers_;
  std::vector<std::string> fileRoots_;
  Deployment::Submission submission_;
  std::optional<Bundle> bundle_;
};

const VerbRegistration<Submit> kSubmit("submit",
                                       "Starts a topology in the background, or updates it.");

}  // namespace
}  // namespace millrace
