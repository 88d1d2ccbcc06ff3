#pragma once

#include <functional>
#include <memory>

#include "topology/config/document.h"
#include "topology/message/message.h"

namespace millrace {

namespace proto {
class Report;
}

// Runs one bolt, or a topology without its sources and sinks, on sample messages, one at a time.
class Trial {
 public:
  static constexpr std::string_view kDeadLetterStream = "dead-letter";

  struct Output {
    const Message& message;
    std::string_view stream;
    // In a whole topology: the component that emitted it, and the sink or `discard` that took it.
    std::string_view from;
    std::string_view to;
  };

  struct Options {
    // The one bolt to run, or the spout that the samples stand in for.
    std::string only;
    std::vector<std::string> fileRoots;
    std::function<void(const Output&)> output;
    // If set, components say why they decide as they do.
    std::function<void(std::string)> explain;
  };

  // Takes a topology, one bolt in YAML, or a QBroker or Aspire file. Null if it has any error.
  static std::unique_ptr<Trial> load(const Document& document, Options options, Problems& problems);
  virtual ~Trial() = default;

  // Returns once the message's tree has ended. A failed one is output as a dead letter, with no
  // retry. It is an error only if a component aborted the topology.
  virtual Result<> feed(const Message& sample) = 0;
  virtual void report(proto::Report& report) const = 0;
};

}  // namespace millrace
