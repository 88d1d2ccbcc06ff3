#include <fmt/core.h>

#include "tools/cli/definition.h"
#include "tools/cli/verb.h"
#include "topology/base/text.h"
#include "topology/definition/trial_draft.h"

namespace millrace {
namespace {

class Validate final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_,
                       "A topology, one bolt in YAML, or a QBroker or Aspire file.");
    arguments.optional("--bolt", &only_, "The component to check, in a file that has several.");
  }

  ExitStatus run() override {
    const std::optional<Document> document = readDefinition(file_);
    if (!document) return ExitStatus::kWrongCall;
    Problems problems;
    std::optional<TrialDraft> trial = readTrialDraft(*document, only_, problems);
    const bool valid = trial && connect(std::move(trial->draft), problems);
    printProblems(problems);
    if (!valid) return ExitStatus::kWrongCall;
    fmt::print("{} is a valid {}\n", printable(file_),
               trial->isWholeTopology ? "topology" : "bolt");
    return ExitStatus::kSuccess;
  }

 private:
  std::string file_;
  std::string only_;
};

const VerbRegistration<Validate> kValidate("validate", "Reports every mistake in a definition.");

}  // namespace
}  // namespace millrace
