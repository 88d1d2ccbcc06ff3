#pragma once

#include <optional>
#include <string>

#include "bolts/rules/display.h"
#include "bolts/rules/filter.h"
#include "bolts/rules/outlinks.h"

namespace millrace {

// What every ruleset has. A bolt's own rule derives from it, and its `describe` and `check` call
// the ones here.
struct Rule {
  std::string name;
  Filter filter;
  std::optional<std::string> preferredOutLink;
  StringProperty stringProperty;
  int displayMask = 0;
  std::optional<Partition> partition;

  void describe(Keys& keys);
  void check(const Given& given);
  // The keys of a QBroker select ruleset that have no effect here.
  static void acceptIdleSelectKeys(Keys& keys);

  // RuleNode fills in the rest. Ids start at 1, since 0 is the nohit rule.
  size_t id = 0;
  Place place;
  Place preferredPlace;
  std::optional<size_t> preferredPosition;
  Display display;
  uint64_t* hits = nullptr;
  uint64_t* outputs = nullptr;
  uint64_t* failures = nullptr;
};

}  // namespace millrace
