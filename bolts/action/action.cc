#include "bolts/action/action.h"

#include <fmt/core.h>

#include <map>

#include "topology/api/name_claims.h"
#include "topology/base/text.h"
#include "topology/config/value_types.h"

namespace millrace {
namespace {

std::map<std::string, ActionFactory>& registeredActions() {
  static std::map<std::string, ActionFactory> actions;
  return actions;
}

}  // namespace

void Action::configure(const Setting& argument, Problems& problems) {
  if (!expectMap(argument, problems)) return;
  Keys keys;
  describe(keys);
  keys.read(argument, problems);
  check(Given(argument, keys, problems));
}

void BasicAction::start(const Tuple& input, Answer answer) {
  Result<std::optional<Message>> made = escalate(input.message());
  answer(made ? Escalation{.message = *std::move(made)}
              : Escalation{Status::reject(made.error().message)});
}

void registerAction(std::string className, ActionFactory make) {
  if (!claimName("action", className)) return;
  registeredActions().insert_or_assign(std::move(className), std::move(make));
}

Result<std::unique_ptr<Action>> makeAction(std::string_view className) {
  std::vector<std::string> names;
  for (const auto& [name, make] : registeredActions()) {
    if (sameKey(name, className)) return make();
    names.push_back(name);
  }
  return Error{fmt::format(
      "no action is registered as \"{0}\"; {1} Millrace loads no Java classes: run the program "
      "through \"command\", or derive a C++ class from Action and put "
      "ActionRegistration<YourClass>(\"{0}\") in a library that \"plugins\" or --plugin names "
      "(docs/extending.md)",
      className, suggestion(className, names) + (nearest(className, names) ? "" : "."))};
}

}  // namespace millrace
