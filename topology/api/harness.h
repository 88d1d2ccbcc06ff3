#pragma once

#include "topology/api/topology_builder.h"

namespace millrace {

// Runs a bolt or a whole topology on the caller's thread, for a test. Time stands still unless
// `advance` moves it. Samples stand in for a spout, and sinks are caught, not run. A component
// that watches a descriptor (jms, shell, http) can't run on this clock.
// A wrong definition, or a component that aborts the topology, throws std::runtime_error.
class Harness {
 public:
  struct Output {
    // For a lone bolt its stream; for a topology the sink's id, or `discard`.
    std::string to;
    Message message;
  };
  // A sample whose tree did not end well. It is not retried.
  struct Failed {
    Outcome outcome;
    std::string reason;
    Message letter;
  };
  struct Options {
    // The one bolt to run, or the spout that samples stand in for. The default is the first spout.
    std::string only;
    // Runs the topology's own spouts instead.
    bool keepsSpouts = false;
  };

  explicit Harness(const TopologyBuilder& builder) : Harness(builder, Options()) {}
  Harness(const TopologyBuilder& builder, const Options& options);
  // Any file that `millrace try` takes.
  static Harness ofFile(const std::string& path) { return ofFile(path, Options()); }
  static Harness ofFile(const std::string& path, const Options& options);
  // One bolt, with its keys as YAML, made from copies of the arguments.
  template <std::derived_from<Bolt> T, class... Arguments>
  static Harness ofBolt(std::string config = {}, Arguments... arguments) {
    TopologyBuilder builder("harness");
    builder.setBolt<T>("bolt", std::move(arguments)...).config(std::move(config));
    return {builder, Options{"bolt"}};
  }
  Harness(Harness&& other) noexcept;
  ~Harness();

  // Each returns once nothing more can happen without time passing.
  void feed(const Message& sample);
  void feed(std::string_view body) { feed(Message(Bytes::copy(body))); }
  // Fires each timer at its own moment on the way.
  void advance(Duration time);

  // All so far, in order.
  const std::vector<Output>& outputs() const;
  std::vector<std::string> bodies(std::string_view to = "default") const;
  const std::vector<Failed>& failures() const;
  // Samples whose trees have not ended.
  size_t pending() const;

 private:
  struct State;
  explicit Harness(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace millrace
