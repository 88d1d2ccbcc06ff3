#include "topology/api/harness.h"

#include <stdexcept>

#include "topology/definition/trial_draft.h"
#include "topology/runtime/manual_loop.h"
#include "topology/runtime/trial.h"

namespace millrace {

struct Harness::State {
  void start(std::optional<TrialDraft> draft, const Options& options, Problems& problems) {
    if (draft) {
      trial = Trial::start(*std::move(draft),
                           {.output = [this](const Trial::Output& output) { note(output); },
                            .loop = &loop,
                            .keepsSpouts = options.keepsSpouts},
                           problems);
    }
    if (!trial) throw std::runtime_error(problems.describe());
    runUntil(clock);
  }

  void note(const Trial::Output& output) {
    if (output.outcome == Outcome::kDone) {
      outputs.push_back(
          {std::string(output.to.empty() ? output.stream : output.to), output.message});
    } else {
      failures.push_back({output.outcome, output.message.headers().failure.str(), output.message});
    }
  }

  void runUntil(TimePoint end) {
    while (true) {
      if (const Result<> ran = trial->catchUp(); !ran)
        throw std::runtime_error(ran.error().message);
      if (loop.nextDue() > end) break;
      clock = std::max(clock, loop.nextDue());
    }
    clock = end;
  }

  // Not zero, which the engine takes for "never".
  TimePoint clock{std::chrono::hours(1)};
  ManualLoop loop{clock};
  std::vector<Output> outputs;
  std::vector<Failed> failures;
  std::unique_ptr<Trial> trial;
};

Harness::Harness(std::unique_ptr<State> state) : state_(std::move(state)) {}
Harness::Harness(Harness&& other) noexcept = default;
Harness::~Harness() = default;

Harness::Harness(const TopologyBuilder& builder, const Options& options)
    : state_(std::make_unique<State>()) {
  Problems problems;
  state_->start(trialDraftOf(builder.draft({}, nullptr, problems), options.only, problems), options,
                problems);
}

Harness Harness::ofFile(const std::string& path, const Options& options) {
  const Result<Document> document = Document::read(path);
  if (!document) throw std::runtime_error(document.error().message);
  auto state = std::make_unique<State>();
  Problems problems;
  state->start(readTrialDraft(*document, options.only, problems), options, problems);
  return Harness(std::move(state));
}

void Harness::feed(const Message& sample) {
  state_->trial->offer(sample);
  advance({});
}

void Harness::advance(Duration time) {
  state_->runUntil(state_->clock + time);
}

const std::vector<Harness::Output>& Harness::outputs() const {
  return state_->outputs;
}

std::vector<std::string> Harness::bodies(std::string_view to) const {
  std::vector<std::string> texts;
  for (const Output& output : outputs()) {
    if (output.to == to) texts.push_back(output.message.body().str());
  }
  return texts;
}

const std::vector<Harness::Failed>& Harness::failures() const {
  return state_->failures;
}

size_t Harness::pending() const {
  return state_->trial->pending();
}

}  // namespace millrace
