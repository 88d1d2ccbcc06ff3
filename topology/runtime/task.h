#pragma once

#include <map>

#include "topology/metrics/histogram.h"
#include "topology/runtime/outputs.h"

namespace millrace {

namespace proto {
class TaskReport;
}

// What spout and bolt tasks have in common: a component's instance, its life and its counters.
class Task {
 public:
  Task(LoopState& state, uint32_t component, uint32_t index, Outputs& outputs);
  virtual ~Task() = default;

  // An exception from the component, in any of these, ends the topology. Closing keeps the counts,
  // and the task can be opened again, with a new instance.
  void open();
  void flush();
  virtual void close();
  bool isOpen() const { return instance_ && !closed_; }
  bool isBusy() const { return instance_ && instance_->busy(); }
  // Destroys the instance, if it is closed and has finished its I/O.
  void dropIfClosed();
  // Takes the streams that are tapped off the fast path, and puts the others back.
  void followTaps();

  uint32_t component() const { return component_; }
  uint32_t index() const { return index_; }
  virtual void report(proto::TaskReport& report) const;

 protected:
  virtual void openInstance() = 0;
  virtual void dropInstance() { instance_.reset(); }

  template <class Call>
  void abortOnThrow(Call call) {
    try {
      call();
    } catch (const std::exception& error) {
      abortWith(error.what());
    }
  }
  void abortWith(std::string_view reason);

  // Sends `tuple` along each edge of the stream, under an id made from its parent's.
  [[gnu::always_inline]] void send(StreamId stream, Passing& tuple, TupleId parent,
                                   uint64_t ordinal) {
    const auto index = static_cast<size_t>(stream);
    Route* route = outputs_.streams.at(index).plainRoute();
    if (route == nullptr) return sendOnAllRoutes(index, tuple, parent, ordinal);
    ++emitted_[index];
    route->send(tuple, parent, ordinal);
  }
  void offerToTaps(size_t stream, const Message& message);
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
  void sendOnAllRoutes(size_t stream, Passing& tuple, TupleId parent, uint64_t ordinal);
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
