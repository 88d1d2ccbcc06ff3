#pragma once

#include <map>

#include "topology/metrics/histogram.h"
#include "topology/runtime/route.h"

namespace millrace {

namespace proto {
class TaskReport;
}

// One component's ways out of one loop, shared by its tasks there.
struct Outputs {
  struct Stream {
    std::vector<Route> routes;
    bool isDiscarded = false;
    bool isWired = false;
    // A bolt with the direct grouping consumes it.
    bool isDirect = false;
  };
  std::vector<Stream> streams;
  uint32_t fullLanes = 0;
  // What one tuple takes on this loop, with the bolts that it is fused to.
  Duration cost{};
};

// What spout and bolt tasks have in common: a component's instance, its life and its counters.
class Task {
 public:
  Task(LoopState& state, uint32_t component, uint32_t index, Outputs& outputs);
  virtual ~Task() = default;

  // Each of these three turns an exception into the topology's end.
  void open();
  void flush();
  virtual void close();
  bool isBusy() const { return instance_ && instance_->busy(); }

  virtual void report(proto::TaskReport& report) const;

 protected:
  virtual void openInstance() = 0;

  template <class Call>
  void abortOnThrow(Call call) {
    try {
      call();
    } catch (const std::exception& error) {
      abortWith(error.what());
    }
  }
  void abortWith(std::string_view reason);

  // Sends `tuple`, which has its parent's lineage, along each edge of the stream.
  void send(StreamId stream, Passing tuple, uint64_t ordinal) {
    const auto index = static_cast<size_t>(stream);
    Outputs::Stream& output = outputs_.streams.at(index);
    ++emitted_[index];
    if (output.routes.empty() || output.isDiscarded || output.isDirect) [[unlikely]] {
      if (!sendsAnyway(index, tuple)) return;
    }
    const TupleId parent = tuple.lineage.id;
    for (Route& route : output.routes) route.send(tuple, parent, ordinal);
  }
  // Adds the failure, with this task's name, to the tree.
  void fail(Tree& tree, const Lineage& lineage, Failure failure);

  void noteHeldBack(std::string reason);
  bool isHeldBack() const { return !heldBackBy_.empty(); }

  LoopState& state_;
  const ComponentDefinition& definition_;
  const uint32_t component_;
  const uint32_t index_;
  Outputs& outputs_;
  std::unique_ptr<Component> instance_;
  bool closed_ = false;

  std::vector<uint64_t> emitted_;
  std::map<std::pair<std::string, std::string>, uint64_t> ruleCounts_;
  uint64_t acked_ = 0;
  uint64_t failed_ = 0;
  uint64_t timedOut_ = 0;
  Histogram latency_;

 private:
  bool sendsAnyway(size_t stream, const Passing& tuple);

  uint64_t discarded_ = 0;
  std::string heldBackBy_;
  TimePoint heldBackSince_;
  Duration heldBackFor_{};
};

// A task as its component sees it. `Api` is Collector or SpoutCollector.
template <class Api>
class TaskOf : public Api, public Task {
 public:
  using Task::Task;

  const std::string& topologyName() const final { return state_.topology.name; }
  const std::string& componentId() const final { return definition_.id; }
  uint32_t taskIndex() const final { return index_; }
  uint32_t taskCount() const final { return state_.layout.tasks(component_); }
  const std::vector<std::string>& fileRoots() const final {
    return state_.topology.config.fileRoots;
  }
  EventLoop& loop() final { return state_.loop; }
  uint64_t& ruleCounter(std::string_view rule, std::string_view event) final {
    return ruleCounts_[{std::string(rule), std::string(event)}];
  }
  void holdBack(std::string reason) override {
    noteHeldBack(reason.empty() ? "waiting" : std::move(reason));
  }
  void proceed() override { noteHeldBack({}); }
  void abort(std::string reason) final { abortWith(reason); }
  bool explaining() const final { return static_cast<bool>(state_.explain); }
  void explain(std::string line) final {
    if (state_.explain) state_.explain(definition_.id + ": " + line);
  }
};

}  // namespace millrace
