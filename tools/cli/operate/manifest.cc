#include <fmt/core.h>

#include "deploy/kubernetes/objects.h"
#include "tools/cli/operate/submission_arguments.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

class Manifest final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    topology_.describe(arguments);
    arguments.required("--image", &hosting_.program, "An image that has millrace on its PATH.");
    arguments.optional("--memory", &hosting_.memoryMb,
                       "Megabytes for each worker; 512 by default.");
  }

  ExitStatus run() override {
    std::optional<Bundle> bundle = topology_.pack();
    if (!bundle) return ExitStatus::kWrongCall;
    const uint32_t workers = topology_.workers().value_or(bundle->topology.config.workers);
    Result<> fit = checkName(bundle->record.name());
    if (fit) fit = bundle->topology.config.checkWorkers(workers);
    if (!fit) return complain(ExitStatus::kWrongCall, fit.error().message);
    bundle->makeFirstRevision(workers, 1);
    // Nothing is known of what is running, and workers restart for any revision but their own.
    const auto revision = static_cast<uint32_t>(2 + randomBits() % 1'000'000'000);
    bundle->record.mutable_size()->set_revision(revision);
    bundle->secrets.set_revision(revision);
    const Stored stored{bundle->record, bundle->secrets};
    if (const std::string objection = kubernetes::objectionTo(stored, hosting_);
        !objection.empty()) {
      return complain(ExitStatus::kWrongCall, objection);
    }
    fmt::print("{}", kubernetes::manifest(stored, hosting_));
    return ExitStatus::kSuccess;
  }

 private:
  SubmissionArguments topology_;
  Hosting hosting_;
};

const VerbRegistration<Manifest> kManifest(
    "manifest", "Prints the Kubernetes objects that run a topology, its Secret included.");

}  // namespace
}  // namespace millrace
