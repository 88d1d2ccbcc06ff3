#include "topology/api/classes.h"

#include <fmt/core.h>

#include <map>

#include "topology/api/name_claims.h"
#include "topology/base/text.h"
#include "topology/base/thrown.h"

namespace millrace {
namespace {

std::map<std::pair<std::string, std::string>, ClassFactory>& factories() {
  static std::map<std::pair<std::string, std::string>, ClassFactory> all;
  return all;
}

}  // namespace

void registerClass(std::string_view kind, const std::string& name, ClassFactory make) {
  if (claimName(kind, name)) factories()[{std::string(kind), name}] = std::move(make);
}

std::vector<std::string> classNames(std::string_view kind) {
  std::vector<std::string> names;
  for (const auto& [key, make] : factories()) {
    if (key.first == kind) names.push_back(key.second);
  }
  return names;
}

std::shared_ptr<void> makeClassOfKind(std::string_view kind, const std::string& name,
                                      const Place& place, Setting argument, Problems& problems) {
  const auto found = factories().find({std::string(kind), name});
  if (found == factories().end()) {
    const std::optional<std::string> near = nearest(name, classNames(kind));
    problems.error(place, fmt::format("no {} is registered as \"{}\"; {}", kind, name,
                                      near ? fmt::format("did you mean \"{}\"?", *near)
                                           : "write it in C++, and list its library under "
                                             "\"plugins\" (see docs/extending.md)"));
    return nullptr;
  }
  if (argument.kind == Setting::Kind::kNull)
    argument = {.kind = Setting::Kind::kMap, .place = place};
  const size_t errors = problems.errorCount();
  try {
    std::shared_ptr<void> made = found->second(argument, problems);
    if (problems.errorCount() == errors) return made;
  } catch (...) {
    problems.error(argument.place, fmt::format("{} can't be made: {}", name, whatWasThrown()));
  }
  return nullptr;
}

}  // namespace millrace
