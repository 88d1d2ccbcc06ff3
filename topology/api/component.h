#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topology/api/event_loop.h"
#include "topology/config/keys.h"

namespace millrace {

// A component's handle for one of its streams.
enum class StreamId : uint16_t {};
// The first stream that a component declares.
inline constexpr StreamId kFirstStream{0};

// The part that a stream plays when its bolt is a stage of a pipeline.
enum class StreamRole { kOnward, kEvent, kError, kAside };

struct StreamDeclaration {
  std::string name = "default";
  StreamRole role = StreamRole::kOnward;
  // `validate` refuses a topology that does not wire it. Otherwise a tuple emitted on it while
  // nothing consumes it has its source dead-lettered.
  bool mustBeWired = true;
  // What a tuple on it means ("no ruleset matched"): the start of that dead letter's reason.
  std::string meaning;
  // The most tuples that may queue on each of its edges; 0 is the engine's default.
  uint32_t capacity = 0;
};

// What the engine needs to know of a component before it runs.
struct Declaration {
  std::vector<StreamDeclaration> streams;
  // One task in the whole cluster, whatever the parallelism.
  bool singleton = false;
  // It writes to a broker or a file. `try` prints what reaches it instead.
  bool sink = false;

  // Declaring a name again gives the same stream, which must be wired if either said so.
  StreamId stream(StreamDeclaration declared);
};

// What a task can ask of the engine. It is valid from `open` until the component is destroyed.
class Context {
 public:
  virtual ~Context() = default;

  virtual const std::string& topologyName() const = 0;
  virtual const std::string& componentId() const = 0;
  // Which of the component's tasks this is, from 0.
  virtual uint32_t taskIndex() const = 0;
  virtual uint32_t taskCount() const = 0;
  // Folders beneath which a path built from message data may lie.
  virtual const std::vector<std::string>& fileRoots() const = 0;
  virtual EventLoop& loop() = 0;

  // A counter that is reported under this component, such as ("order", "hit"). Keep the reference.
  virtual uint64_t& ruleCounter(std::string_view rule, std::string_view event) = 0;

  // Says that the task waits for something outside, such as its broker, until `proceed`. Meanwhile
  // a bolt gets no input and what it holds does not time out, and a spout does not count as idle.
  virtual void holdBack(std::string reason) = 0;
  virtual void proceed() = 0;

  // Stops the whole topology with exit status 1, for what no retry can mend.
  virtual void abort(std::string reason) = 0;

  // `try --explain` wants to know why each decision was taken. Fixed for the task's life.
  virtual bool explaining() const = 0;
  virtual void explain(std::string line) = 0;
};

// What spouts and bolts have in common. Each task has an instance of its own, made and called on
// one thread. `validate` makes one too but never opens it, so only `open` may touch the outside.
// A crash skips `close`.
class Component {
 public:
  virtual ~Component() = default;

  // Declares the config keys.
  virtual void describe(Keys& /*keys*/) {}
  // Follows the reading of the keys, even if some were wrong: checks those that depend on each
  // other, compiles what can be compiled, and declares the streams.
  virtual void prepare(const Given& /*given*/, Declaration& /*declaration*/) {}

  // Called at the end of each turn of the loop: the time to write out what has been batched.
  virtual void flush() {}
  // Called once when the topology stops, after it has drained.
  virtual void close() {}
  // Whether it has I/O to finish. Stopping waits for that, within a limit, before and after
  // `close`.
  virtual bool busy() const { return false; }
};

}  // namespace millrace
