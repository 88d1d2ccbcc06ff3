#include "bolts/action/action_rule.h"

#include <algorithm>

#include "topology/base/text.h"

namespace millrace {
namespace {

template <class Unwanted>
void removeProperties(Message& message, Unwanted isUnwanted) {
  // Looking first leaves the properties shared with the original.
  if (std::ranges::any_of(message.properties(), isUnwanted)) {
    std::erase_if(message.editProperties(), isUnwanted);
  }
}

}  // namespace

Choices<ActionOrder> choices(ActionOrder /*tag*/) {
  return {
      {"none", ActionOrder::kNone}, {"first", ActionOrder::kFirst}, {"last", ActionOrder::kLast}};
}

void ActionRule::describe(Keys& keys) {
  Rule::describe(keys);
  keys.optional("MessageType", messageType, "Converts the new message's body to this type.");
  keys.optional("FormatterArgument", operations, "Operations on the new message, run in order.");
  keys.optional("Escape", escape, "The `Escape` of each operation on the body that gives none.");
  keys.optional("ActionOrder", order,
                "`first`: the original waits until the new message has been delivered. `last`: the "
                "new message waits for the original.");
  keys.optional("ActionDelay", delayMilliseconds,
                "With `first` or `last`, a further pause between the two, in milliseconds.");
  keys.optional("ClassName", className,
                "The action that makes the new message: `http`, `command`, `mq_header`, "
                "`read_mq_header` or one of your own. The default is to copy the original.");
  keys.optional("ActionArgument", argument, "That action's configuration.");
  keys.optional("EscalationMask", escalationMask,
                "What to log of the new message. The default is the DisplayMask.")
      .alias("EsclationMask");
  keys.ignored({"ResetOption", "XAMode"});
}

void ActionRule::check(const Given& given) {
  Rule::check(given);
  if (escape) {
    for (FormatOperation& operation : operations) operation.escapeBodyAs(*escape);
  }
  Message trial;
  if (const Result<> reset = resetProperties(trial); !reset && !preferredOutLink) {
    given.error("StringProperty", reset.error().message);
  }
  if (given.has("ClassName") && !preferredOutLink) makeNamedAction(given);
  if (given.has("ActionArgument") && !given.has("ClassName")) {
    given.warn("ActionArgument", "has no effect without a ClassName");
  }
}

void ActionRule::makeNamedAction(const Given& given) {
  Result<std::unique_ptr<Action>> made = makeAction(trim(className));
  if (!made) return given.error("ClassName", made.error().message);
  action = *std::move(made);
  if (argument.kind == Setting::Kind::kNull) {
    argument = {.kind = Setting::Kind::kMap, .place = given.place("ActionArgument")};
  }
  action->configure(argument, given.problems());
}

Result<> ActionRule::resetProperties(Message& message) const {
  // With a positive mask, StringProperty only says what to log.
  if (displayMask > 0) return {};
  for (const StringProperty::Item& item : stringProperty.items) {
    if (!item.value.isSet() && !item.field.isHeader()) {
      removeProperties(message,
                       [&](const Entry& entry) { return entry.name == item.field.name(); });
      continue;
    }
    Result<> set =
        item.field.set(message, item.value.isSet() ? Value::string(item.value) : Value());
    if (!set) return set;
  }
  return {};
}

Result<> ActionRule::shape(Message& message) const {
  if (!action) {
    removeProperties(message,
                     [](const Entry& entry) { return entry.name.view().starts_with("JMS"); });
  }
  if (messageType) {
    if (Result<> done = convert(message, *messageType); !done) return done;
  }
  if (!stringProperty.items.empty()) {
    if (Result<> done = resetProperties(message); !done) return done;
  }
  for (const FormatOperation& operation : operations) {
    if (Result<> done = operation.apply(message); !done) return done;
  }
  return {};
}

std::string ActionRule::summary() const {
  std::string line = action ? "ran " + className : "copied the message";
  if (messageType) line += ", converted it to " + ValueType<MessageType>::show(*messageType);
  std::string names;
  if (displayMask <= 0) {
    for (const StringProperty::Item& item : stringProperty.items) {
      names += ", " + item.field.name().str();
    }
  }
  for (const FormatOperation& operation : operations) names += ", " + operation.fieldName();
  if (!names.empty()) line += ", and set" + names.substr(1);
  if (order == ActionOrder::kFirst) line += "; the original waits for the new message's delivery";
  if (order == ActionOrder::kLast) line += "; the new message waits for the original's delivery";
  return line;
}

}  // namespace millrace
