#include "topology/runtime/trial.h"

#include <algorithm>

#include "topology/api/retries.h"
#include "topology/definition/trial_draft.h"
#include "topology/runtime/executor.h"

namespace millrace {
namespace {

// What passes between a trial and the components that stand in for its source and sinks.
struct Bench {
  Trial::Options options;
  bool isWholeTopology = false;
  std::map<MessageId, Message> samples;
  MessageId offered = 0;
  MessageId emitted = 0;
};

class SampleSpout final : public Spout {
 public:
  // `real` is the spout that it stands in for, which is never opened, or null.
  SampleSpout(Bench& bench, std::unique_ptr<Component> real)
      : bench_(bench), real_(std::move(real)) {}

  void open(SpoutCollector& collector) override { collector_ = &collector; }

  bool nextTuple() override {
    if (bench_.emitted == bench_.offered) return false;
    const MessageId id = bench_.emitted++;
    const Message& sample = bench_.samples.at(id);
    const Result<Message> tuple = real_ ? static_cast<Spout&>(*real_).produce(sample) : sample;
    if (tuple) {
      collector_->emit(kFirstStream, *tuple, id);
    } else {
      Verdict verdict;
      verdict.add({Outcome::kRejected, tuple.error().message, {}, collector_->componentId()});
      fail(id, verdict);
    }
    return true;
  }

  void ack(MessageId id) override { bench_.samples.erase(id); }

  void fail(MessageId id, const Verdict& verdict) override {
    const Failure& cause = verdict.failures.front();
    Message letter = deadLetterOf(bench_.samples.at(id), verdict, 1, collector_->topologyName());
    letter.editHeaders().failure = Bytes::copy(cause.reason);
    bench_.options.output({letter,
                           Trial::kDeadLetterStream,
                           bench_.isWholeTopology ? std::string_view(cause.component) : "",
                           {},
                           verdict.outcome});
    ack(id);
  }

 private:
  Bench& bench_;
  std::unique_ptr<Component> real_;
  SpoutCollector* collector_ = nullptr;
};

class OutputBolt final : public BasicBolt {
 public:
  OutputBolt(Bench& bench, std::string name) : bench_(bench), name_(std::move(name)) {}

  Status process(const Tuple& input, Emitter& /*out*/) override {
    Trial::Output output{input.message(), input.origin().stream};
    if (bench_.isWholeTopology) {
      output.from = input.origin().component;
      output.to = name_;
    }
    bench_.options.output(output);
    return Status::ok();
  }

 private:
  Bench& bench_;
  std::string name_;
};

class SilentSpout final : public Spout {
 public:
  void open(SpoutCollector& /*collector*/) override {}
  bool nextTuple() override { return false; }
  void ack(MessageId /*id*/) override {}
  void fail(MessageId /*id*/, const Verdict& /*verdict*/) override {}
};

class TrialRun final : public Trial {
 public:
  TrialRun(Topology topology, const TrialDraft& draft, Options options)
      : bench_{std::move(options), draft.isWholeTopology}, topology_(std::move(topology)) {
    std::ranges::copy(bench_.options.fileRoots, std::back_inserter(topology_.config.fileRoots));
    topology_.config.groups.clear();
    for (ComponentDefinition& component : topology_.components) standIn(component, draft.spout);
    catchDiscarded();
    executor_.emplace(topology_, Layout(topology_, {}), loop_ ? *loop_ : *bench_.options.loop,
                      Executor::Setup{.explain = bench_.options.explain, .logsFailures = false});
  }

  ~TrialRun() override { executor_->close(); }

  Result<> feed(const Message& sample) override {
    offer(sample);
    executor_->setActive(true);
    while (pending() > 0 && executor_->abortReason().empty()) executor_->turn();
    return state();
  }

  void offer(const Message& sample) override { bench_.samples[bench_.offered++] = sample; }

  Result<> catchUp() override {
    executor_->setActive(true);
    while (executor_->hasWork() && executor_->abortReason().empty()) executor_->turn();
    return state();
  }

  size_t pending() const override { return bench_.samples.size(); }

  void report(proto::Report& report) const override { executor_->report(report); }

 private:
  Result<> state() const {
    if (executor_->abortReason().empty()) return {};
    return Error{executor_->abortReason()};
  }

  void standIn(ComponentDefinition& component, const std::string& fedSpout) {
    if (bench_.options.keepsSpouts && component.kind == ComponentKind::kSpout && component.factory)
      return;
    if (component.id == fedSpout) {
      replace(component, [this, real = component] {
        Declaration declared;
        Problems known;
        return std::make_unique<SampleSpout>(
            bench_, real.factory ? real.instantiate(declared, known) : nullptr);
      });
    } else if (component.kind == ComponentKind::kSpout) {
      replace(component, [] { return std::make_unique<SilentSpout>(); });
    } else if (component.declaration.sink) {
      replace(component,
              [this, id = component.id] { return std::make_unique<OutputBolt>(bench_, id); });
    }
  }

  static void replace(ComponentDefinition& component, ComponentFactory factory) {
    component.factory = std::move(factory);
    component.config = {.kind = Setting::Kind::kMap};
    component.parallelism = 1;
  }

  void catchDiscarded() {
    for (Edge& edge : topology_.edges) {
      if (edge.to == Edge::kDiscard)
        edge = {edge.from,
                static_cast<uint32_t>(topology_.components.size()),
                edge.stream,
                {},
                edge.origin};
    }
    const std::string id(kDiscardName);
    topology_.components.push_back(
        {.id = id, .factory = [this, id] { return std::make_unique<OutputBolt>(bench_, id); }});
  }

  Bench bench_;
  Topology topology_;
  std::unique_ptr<EventLoop> loop_ = bench_.options.loop != nullptr ? nullptr : makeEventLoop();
  std::optional<Executor> executor_;
};

}  // namespace

std::unique_ptr<Trial> Trial::load(const Document& document, Options options, Problems& problems) {
  std::optional<TrialDraft> draft = readTrialDraft(document, options.only, problems);
  return draft ? start(*std::move(draft), std::move(options), problems) : nullptr;
}

std::unique_ptr<Trial> Trial::start(TrialDraft draft, Options options, Problems& problems) {
  std::optional<Topology> topology = connect(std::move(draft.draft), problems);
  if (!topology) return nullptr;
  return std::make_unique<TrialRun>(*std::move(topology), draft, std::move(options));
}

}  // namespace millrace
