#pragma once

#include "bolts/action/action.h"
#include "bolts/action/conversion.h"
#include "bolts/action/format/format_operation.h"
#include "bolts/rules/rule.h"

namespace millrace {

// When the new message is sent: with the original, or before or after that has been delivered.
enum class ActionOrder { kNone, kFirst, kLast };
Choices<ActionOrder> choices(ActionOrder /*tag*/);

// A ruleset of the action bolt.
struct ActionRule : Rule {
  void describe(Keys& keys);
  void check(const Given& given);

  // Makes a copy of the original, or an action's result, into the escalation.
  Result<> shape(Message& message) const;
  // What was done, for `try --explain`.
  std::string summary() const;

  ActionOrder order = ActionOrder::kNone;
  uint32_t delayMilliseconds = 0;
  std::optional<MessageType> messageType;
  std::vector<FormatOperation> operations;
  std::optional<Escape> escape;
  std::optional<int> escalationMask;
  std::string className;
  Setting argument;

  // Null for the default action, which is to copy.
  std::unique_ptr<Action> action;
  Display escalationDisplay;

 private:
  void makeNamedAction(const Given& given);
  Result<> resetProperties(Message& message) const;
};

}  // namespace millrace
