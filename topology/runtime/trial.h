#pragma once

#include <functional>
#include <memory>

#include "topology/api/event_loop.h"
#include "topology/api/status.h"
#include "topology/config/document.h"
#include "topology/message/message.h"

namespace millrace {

namespace proto {
class Report;
}
struct TrialDraft;

// Runs one bolt, or a topology without its sources and sinks, on sample messages.
class Trial {
 public:
  static constexpr std::string_view kDeadLetterStream = "dead-letter";

  struct Output {
    const Message& message;
    std::string_view stream;
    // In a whole topology: the component that emitted it, and the sink or `discard` that took it.
    std::string_view from;
    std::string_view to;
    // For a dead letter, how its tree ended.
    Outcome outcome = Outcome::kDone;
  };

  struct Options {
    // The one bolt to run, or the spout that the samples stand in for.
    std::string only;
    std::vector<std::string> fileRoots;
    std::function<void(const Output&)> output;
    // If set, components say why they decide as they do.
    std::function<void(std::string)> explain;
    // In place of one on the system's clock. It must outlive the trial.
    EventLoop* loop = nullptr;
    // Runs the topology's own spouts, and takes no samples.
    bool keepsSpouts = false;
  };

  // Takes a topology, one bolt in YAML, or a QBroker or Aspire file. Null if it has any error.
  static std::unique_ptr<Trial> load(const Document& document, Options options, Problems& problems);
  static std::unique_ptr<Trial> start(TrialDraft draft, Options options, Problems& problems);
  virtual ~Trial() = default;

  // Returns once the message's tree has ended. A failed one is output as a dead letter, with no
  // retry. It is an error only if a component aborted the topology.
  virtual Result<> feed(const Message& sample) = 0;
  // Starts a sample's tree beside any others, at the next `catchUp`.
  virtual void offer(const Message& sample) = 0;
  // Does all the work that needs no waiting.
  virtual Result<> catchUp() = 0;
  // Samples whose trees have not ended.
  virtual size_t pending() const = 0;
  virtual void report(proto::Report& report) const = 0;
};

}  // namespace millrace
