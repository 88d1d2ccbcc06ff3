#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "topology/api/component.h"
#include "topology/api/tuple.h"

namespace millrace {

// What came of an action.
struct Escalation {
  // After `reject` the original goes to the failure outlink. After `fail` it goes there if that is
  // wired, and otherwise its source is retried.
  Status status = Status::ok();
  // The new message for the done outlink, if there is one.
  std::optional<Message> message;
};

// What a ruleset of the action bolt names as its `ClassName`. Each ruleset of each task has an
// instance of its own, which is called on that task's thread and must not block.
class Action {
 public:
  using Answer = std::function<void(Escalation)>;

  virtual ~Action() = default;

  // Declare the keys of an `ActionArgument` that is a map, and check them once they are read.
  virtual void describe(Keys& /*keys*/) {}
  virtual void check(const Given& /*given*/) {}
  // Reads `ActionArgument` through those two. Override it to take a list or a string.
  virtual void configure(const Setting& argument, Problems& problems);

  // `validate` never calls this, so only from here on may the action touch the outside.
  virtual void open(Context& /*context*/) {}

  // How many messages it may be working on at once.
  virtual size_t concurrency() const { return 1; }

  // Calls `answer` once, now or later, unless it throws. `input` lasts until then and does not
  // time out, so an action that waits needs a time limit of its own.
  virtual void start(const Tuple& input, Answer answer) = 0;
};

// The short way to write an action that has its result at once.
class BasicAction : public Action {
 public:
  // A new message, or none, or the reason why the original goes to failure.
  virtual Result<std::optional<Message>> escalate(const Message& message) = 0;

  void start(const Tuple& input, Answer answer) final;
};

using ActionFactory = std::function<std::unique_ptr<Action>()>;

void registerAction(std::string className, ActionFactory make);
// The error says how to supply an action that nothing has registered.
Result<std::unique_ptr<Action>> makeAction(std::string_view className);

// At namespace scope: `const ActionRegistration<Pager> kPager("com.example.Pager");`
template <class T>
struct ActionRegistration {
  explicit ActionRegistration(std::string className) {
    registerAction(std::move(className), [] { return std::make_unique<T>(); });
  }
};

}  // namespace millrace
