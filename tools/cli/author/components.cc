#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "tools/cli/author/key_tables.h"
#include "tools/cli/definition.h"
#include "tools/cli/definition_options.h"
#include "tools/cli/display/table.h"
#include "tools/cli/verb.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

std::string kindOf(const ComponentType& type) {
  return type.kind == ComponentKind::kSpout ? "spout" : "bolt";
}

class Components final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("NAME", &name_, "A type or an action, whose keys are then listed.");
    arguments.optional("--plugin", &plugins_, "A library whose types are listed too.");
    arguments.optional("--update-page", &page_, "Refreshes the key tables in a page of the docs.");
  }

  ExitStatus run() override {
    if (!loadPluginsNow(plugins_)) return ExitStatus::kWrongCall;
    if (!page_.empty()) return updatePage();
    if (!name_.empty()) return listKeys();
    Table table({"kind", "type", "what it does"});
    for (const ComponentType* type : componentTypes()) {
      table.add({kindOf(*type), type->name, type->summary});
    }
    fmt::print("{}`millrace components TYPE` lists a type's keys.\n", table.text());
    return ExitStatus::kSuccess;
  }

 private:
  ExitStatus listKeys() const {
    std::vector<std::string> names;
    bool found = false;
    for (const ComponentType* type : componentTypes()) {
      if (std::ranges::count(names, type->name) == 0) names.push_back(type->name);
      if (!sameKey(type->name, name_)) continue;
      fmt::print("{}# The {} {}\n\n{}\n\n{}", std::exchange(found, true) ? "\n" : "", type->name,
                 kindOf(*type), type->summary, keyTables(*type));
    }
    if (found) return ExitStatus::kSuccess;
    if (const Result<std::string> tables = tablesNamed("action " + name_)) {
      fmt::print("# The {} action\n\nIts keys go under ActionArgument.\n\n{}", name_, *tables);
      return ExitStatus::kSuccess;
    }
    return complain(ExitStatus::kWrongCall,
                    fmt::format("no type is called \"{}\"; {}", name_, suggestion(name_, names)));
  }

  ExitStatus updatePage() const {
    const std::optional<Document> page = readDefinition(page_);
    if (!page) return ExitStatus::kWrongCall;
    const Result<std::string> fresh = withKeyTables(page->text);
    if (!fresh) return complain(ExitStatus::kWrongCall, page_ + ": " + fresh.error().message);
    if (*fresh == page->text || std::ofstream(page_) << *fresh << std::flush) {
      return ExitStatus::kSuccess;
    }
    return complain(ExitStatus::kRunTimeFailure, "cannot write " + page_);
  }

  std::string name_;
  std::string page_;
  std::vector<std::string> plugins_;
};

const VerbRegistration<Components> kComponents("components", "Lists the spouts and bolts.");

}  // namespace
}  // namespace millrace
