#include <fmt/format.h>

#include <algorithm>

#include "tools/cli/definition_options.h"
#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/definition/component_entry.h"
#include "topology/definition/topology_file.h"

// A JSON Schema for editors. It must never object to a valid file, so it leaves to `validate`
// whatever a key's declared type does not say.
namespace millrace {
namespace {

using Describe = void (*)(Keys&);

std::string quote(std::string_view text) {
  std::string out = "\"";
  appendJsonEscaped(out, text);
  return out + '"';
}

// Matches each of the names as `sameKey` does.
std::string patternOf(const std::vector<std::string>& names) {
  std::vector<std::string> spellings;
  for (const std::string& name : names) {
    std::string& spelling = spellings.emplace_back();
    for (const unsigned char letter : name) {
      if (std::isalnum(letter) == 0) continue;
      spelling += fmt::format("[{:c}{:c}][-_.]*", std::tolower(letter), std::toupper(letter));
    }
  }
  return fmt::format("^({})$", fmt::join(spellings, "|"));
}

// The values are offered, and any spelling of them, or a variable, is accepted.
std::string choiceOf(const std::vector<std::string>& names) {
  std::vector<std::string> values(names.size());
  std::ranges::transform(names, values.begin(), quote);
  return fmt::format(R"("anyOf":[{{"enum":[{}]}},{{"pattern":"[$][{{]|{}"}}])",
                     fmt::join(values, ","), patternOf(names));
}

class Schema {
 public:
  std::string ofTopologyFile() {
    Keys keys;
    describeTopologyFile(keys);
    keys.ignored({"components", "workerHooks"});
    const std::string top = ofMap(keys);
    return fmt::format(
        R"({{"$schema":"http://json-schema.org/draft-07/schema#","title":"A Millrace topology","type":"object",{},"definitions":{{{}}}}})",
        top, fmt::join(definitions_, ",\n"));
  }

 private:
  // These functions give the members of a schema, without its braces.
  std::string ofMap(const Keys& keys) {
    std::vector<std::string> names = keys.ignoredNames();
    std::vector<std::string> properties;
    for (const Key& key : keys.all()) {
      names.push_back(key.name);
      names.insert(names.end(), key.aliases.begin(), key.aliases.end());
      const std::string help =
          key.help + (key.isRequired            ? " Required."
                      : key.defaultText.empty() ? ""
                                                : " Default: " + key.defaultText);
      properties.push_back(
          fmt::format(R"({}:{{"description":{},{}}})", quote(key.name), quote(help), ofKey(key)));
    }
    // A ruleset may stand beside Ruleset, under a name of its own.
    return fmt::format(
        R"("properties":{{{}}},"patternProperties":{{"{}":{{}}}},"additionalProperties":{})",
        fmt::join(properties, ",\n"), patternOf(names),
        keys.match("Ruleset") != nullptr ? R"({"type":"object"})" : "false");
  }

  std::string ofKey(const Key& key) {
    if (key.typeName == "list of any" && key.name == "spouts")
      return ofEntries(ComponentKind::kSpout);
    if (key.typeName == "list of any" && key.name == "bolts")
      return ofEntries(ComponentKind::kBolt);
    return ofType(key.typeName, key.describeNested);
  }

  std::string ofType(std::string_view type, Describe nested) {
    const auto strip = [&](std::string_view prefix) {
      const bool has = type.starts_with(prefix);
      if (has) type.remove_prefix(prefix.size());
      return has;
    };
    if (strip("list of ")) {
      return fmt::format(R"("if":{{"type":"array"}},"then":{{"items":{{{0}}}}},"else":{{{0}}})",
                         ofType(type, nested));
    }
    if (strip("map of "))
      return fmt::format(R"("additionalProperties":{{{}}})", ofType(type, nested));
    if (strip("one of ")) {
      std::vector<std::string> names;
      for (size_t comma = 0; (comma = type.find(", ")) != std::string_view::npos;
           type.remove_prefix(comma + 2)) {
        names.emplace_back(type.substr(0, comma));
      }
      names.emplace_back(type);
      return choiceOf(names);
    }
    if (nested != nullptr)
      return fmt::format(R"("allOf":[{{"$ref":"#/definitions/{}"}}])", sectionNumber(nested));
    if (type == "integer")
      return R"("type":["integer","string","null"],"pattern":"[$][{]|^[-+ ]*[0-9]")";
    if (type == "boolean") return R"("type":["boolean","string","integer","null"])";
    return R"("$comment":)" + quote(type);
  }

  size_t sectionNumber(Describe describe) {
    const size_t number = std::ranges::find(sections_, describe) - sections_.begin();
    if (number < sections_.size()) return number;
    sections_.push_back(describe);
    Keys keys;
    describe(keys);
    // Flux's, in a grouping.
    if (keys.match("streamId") != nullptr) keys.ignored({"customClass"});
    const std::string section = ofMap(keys);
    definitions_.push_back(fmt::format(R"("{}":{{{}}})", number, section));
    return number;
  }

  // A type that is not listed may be a plug-in's, and may have any keys.
  std::string ofEntries(ComponentKind kind) {
    std::vector<std::string> cases;
    std::vector<std::string> names;
    for (const ComponentType* type : componentTypes()) {
      if (type->kind != kind) continue;
      EntryKeys entry;
      const std::unique_ptr<Component> sample = type->make();
      Keys keys;
      entry.describe(keys);
      Keys all;
      sample->describe(all);
      for (const Key& key : keys.all()) {
        if (Setting any; all.match(key.name) == nullptr)
          all.optional(key.name, any, key.help).isRequired = key.isRequired;
      }
      names.push_back(quote(type->name));
      cases.push_back(fmt::format(
          R"({{"if":{{"required":["type"],"properties":{{"type":{{"const":{}}}}}}},"then":{{"description":{},{}}}}})",
          names.back(), quote(type->summary), ofMap(all)));
    }
    return fmt::format(
        R"("items":{{"type":"object","properties":{{"id":{{}},"type":{{"examples":[{}]}}}},"allOf":[{}]}})",
        fmt::join(names, ","), fmt::join(cases, ",\n"));
  }

  std::vector<Describe> sections_;
  std::vector<std::string> definitions_;
};

class PrintSchema final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--plugin", &plugins_, "A library whose types are described too.");
  }

  ExitStatus run() override {
    if (!loadPluginsNow(plugins_)) return ExitStatus::kWrongCall;
    fmt::print("{}\n", Schema().ofTopologyFile());
    return ExitStatus::kSuccess;
  }

 private:
  std::vector<std::string> plugins_;
};

const VerbRegistration<PrintSchema> kSchema("schema",
                                            "Prints a JSON Schema of topology files, for editors.");

}  // namespace
}  // namespace millrace
