#include "tools/cli/definition_options.h"

#include <filesystem>

#include "tools/cli/definition.h"
#include "topology/config/sources.h"
#include "topology/definition/flux/properties.h"
#include "topology/definition/plugins.h"

namespace millrace {
namespace {

void presetPlugins(const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  std::string list = Sources::variable(kPluginsVariable).value_or("");
  for (const std::string& path : paths) {
    list += ":" + std::filesystem::absolute(path).lexically_normal().string();
  }
  Sources::presetVariable(kPluginsVariable, list);
}

}  // namespace

void DefinitionOptions::describe(Arguments& arguments) {
  arguments.optional("--plugin", &plugins_, "A library of your own C++ classes to load.");
  arguments.optional("--filter", &filters_,
                     "A Java properties file, for the definition's ${name}.");
}

Result<> DefinitionOptions::apply() const {
  presetPlugins(plugins_);
  for (const std::string& path : filters_) {
    const Result<Document> file = Document::read(path);
    if (!file) return file.error();
    if (Result<> read = flux::presetProperties(*file); !read) return read;
  }
  return {};
}

bool loadPluginsNow(const std::vector<std::string>& paths) {
  presetPlugins(paths);
  Problems problems;
  loadPlugins(nullptr, problems);
  printProblems(problems);
  return problems.errorCount() == 0;
}

}  // namespace millrace
