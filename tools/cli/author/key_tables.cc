#include "tools/cli/author/key_tables.h"

#include <fmt/format.h>

#include <set>

#include "bolts/action/action.h"
#include "topology/definition/component_entry.h"
#include "topology/definition/topology_file.h"

namespace millrace {
namespace {

std::string cell(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped += letter == '|' ? "\\|" : std::string{letter};
  return escaped;
}

void describeLimits(Keys& keys) {
  ValueType<Limits>::describeNested(keys);
}

// They have a table of their own.
bool isLimit(const Key& key) {
  Keys limits;
  describeLimits(limits);
  return limits.match(key.name) != nullptr;
}

void appendTables(std::string& out, const Keys& keys, const std::string& path,
                  std::set<void (*)(Keys&)>& shown) {
  out += "| key | type | default | meaning |\n|---|---|---|---|\n";
  for (const Key& key : keys.all()) {
    if (path == "config." && isLimit(key)) continue;
    const std::string fallback = key.defaultText.empty() ? "" : "`" + key.defaultText + "`";
    const std::string aliases =
        key.aliases.empty() ? "" : fmt::format(" Also `{}`.", fmt::join(key.aliases, "`, `"));
    out += fmt::format("| `{}` | {} | {} | {}{} |\n", key.name, cell(key.typeName),
                       key.isRequired ? "required" : cell(fallback), cell(key.help), aliases);
  }
  if (!keys.ignoredNames().empty()) {
    out +=
        fmt::format("\nAccepted, with no effect: `{}`.\n", fmt::join(keys.ignoredNames(), "`, `"));
  }
  for (const Key& key : keys.all()) {
    if (key.describeNested == nullptr || !shown.insert(key.describeNested).second) continue;
    Keys nested;
    key.describeNested(nested);
    out += fmt::format("\nUnder `{}{}`:\n\n", path, key.name);
    appendTables(out, nested, path + key.name + ".", shown);
  }
}

std::string tablesOf(const std::function<void(Keys&)>& describe) {
  Keys keys;
  describe(keys);
  std::string out;
  std::set<void (*)(Keys&)> shown;
  appendTables(out, keys, "", shown);
  return out;
}

}  // namespace

std::string keyTables(const ComponentType& type) {
  const std::unique_ptr<Component> sample = type.make();
  return tablesOf([&](Keys& keys) { sample->describe(keys); });
}

Result<std::string> tablesNamed(std::string_view subject) {
  if (subject == "topology") return tablesOf(describeTopologyFile);
  if (subject == "limits") return tablesOf(describeLimits);
  if (EntryKeys entry; subject == "entry")
    return tablesOf([&](Keys& keys) { entry.describe(keys); });
  if (subject.starts_with("action ")) {
    const auto action = makeAction(subject.substr(subject.find(' ') + 1));
    if (!action) return action.error();
    return tablesOf([&](Keys& keys) { (*action)->describe(keys); });
  }
  const auto kind = subject.starts_with("spout ") ? ComponentKind::kSpout : ComponentKind::kBolt;
  const ComponentType* type = findComponentType(kind, subject.substr(subject.find(' ') + 1));
  if (type == nullptr) return Error{fmt::format("there is no \"{}\" to list the keys of", subject)};
  return keyTables(*type);
}

Result<std::string> withKeyTables(std::string_view page) {
  constexpr std::string_view kOpening = "\n<!-- keys: ";
  constexpr std::string_view kOpeningEnd = " -->\n";
  std::string out;
  for (size_t start = 0; (start = page.find(kOpening)) != std::string_view::npos;) {
    start += kOpening.size();
    const size_t subjectEnd = page.find(kOpeningEnd, start);
    const size_t closing = page.find("<!-- end keys -->", subjectEnd);
    if (closing == std::string_view::npos) return Error{"a table of keys has no end marker"};
    Result<std::string> tables = tablesNamed(page.substr(start, subjectEnd - start));
    if (!tables) return tables;
    out.append(page.substr(0, subjectEnd + kOpeningEnd.size())).append(*tables);
    page.remove_prefix(closing);
  }
  return out.append(page);
}

}  // namespace millrace
