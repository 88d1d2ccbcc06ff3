#include "bolts/select/selector_plugin.h"

#include <fmt/core.h>

#include <map>

#include "topology/api/name_claims.h"
#include "topology/base/text.h"
#include "topology/base/thrown.h"
#include "topology/message/field.h"

namespace millrace {
namespace {

std::map<std::string, SelectorPluginFactory>& factories() {
  static std::map<std::string, SelectorPluginFactory> all;
  return all;
}

class PluginSelector final : public Selector {
 public:
  PluginSelector(std::string className, std::unique_ptr<SelectorPlugin> plugin)
      : className_(std::move(className)), plugin_(std::move(plugin)) {}

  std::string describe() const override { return "the plug-in " + className_; }

  Result<> select(const Message& document, const Message& /*variables*/, Selection& out) override {
    std::string scratch;
    const std::string_view text = bodyText(document, scratch);
    if (!isUtf8(text))
      return Error{"the content is not UTF-8, so " + describe() + " can't read it"};
    const Result<std::vector<std::string>> items = guardedSelect(withoutBom(text));
    if (!items) return Error{describe() + " failed: " + items.error().message};
    for (const std::string& item : *items) {
      if (!isUtf8(item)) return Error{describe() + " gave an item that is not UTF-8"};
      out.addCopy(item);
    }
    return out.checkSize();
  }

 private:
  Result<std::vector<std::string>> guardedSelect(std::string_view text) {
    try {
      return plugin_->select(text);
    } catch (...) {
      return Error{whatWasThrown()};
    }
  }

  std::string className_;
  std::unique_ptr<SelectorPlugin> plugin_;
};

Error unregistered(const std::string& className) {
  std::vector<std::string> names;
  for (const auto& [name, make] : factories()) names.push_back(name);
  const std::optional<std::string> near = nearest(className, names);
  return Error{fmt::format(
      "no selector is registered as \"{}\"{}. Millrace can't load Java classes: use Pattern, XPath "
      "or JSONPath, or write a SelectorPlugin in C++ and register it under this name with a "
      "SelectorRegistration, in a library that \"plugins\" or --plugin names (docs/extending.md)",
      className, near ? fmt::format(" (did you mean \"{}\"?)", *near) : "")};
}

}  // namespace

SelectorRegistration::SelectorRegistration(std::string className, SelectorPluginFactory make) {
  if (claimName("selector", className)) factories()[std::move(className)] = std::move(make);
}

Result<std::unique_ptr<Selector>> makePluginSelector(const std::string& className,
                                                     const Setting& argument) {
  const auto found = factories().find(className);
  if (found == factories().end()) return unregistered(className);
  Result<std::unique_ptr<SelectorPlugin>> plugin = found->second(argument);
  if (!plugin) return Error{className + " refuses its SelectorArgument: " + plugin.error().message};
  return std::unique_ptr<Selector>(std::make_unique<PluginSelector>(className, *std::move(plugin)));
}

}  // namespace millrace
