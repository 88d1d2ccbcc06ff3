#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bolts/select/selector.h"
#include "topology/config/problems.h"

namespace millrace {

// A user's own way to select, which a ruleset names with ClassName. Each task has its own instance.
class SelectorPlugin {
 public:
  virtual ~SelectorPlugin() = default;

  // The items of a UTF-8 text. An error sends the message to failure. It must not block.
  virtual Result<std::vector<std::string>> select(std::string_view text) = 0;
};

// Gets the ruleset's SelectorArgument, which is null if there is none. An error refuses the
// definition.
using SelectorPluginFactory =
    std::function<Result<std::unique_ptr<SelectorPlugin>>(const Setting& argument)>;

// At namespace scope: `const SelectorRegistration kCsv("com.example.CsvSelector", makeCsv);`
struct SelectorRegistration {
  SelectorRegistration(std::string className, SelectorPluginFactory make);
};

// The error for a name that nothing registers says how to supply it.
Result<std::unique_ptr<Selector>> makePluginSelector(const std::string& className,
                                                     const Setting& argument);

}  // namespace millrace
