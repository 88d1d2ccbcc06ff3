#include "bolts/select/select_rule.h"

#include <fmt/core.h>

#include "bolts/select/selector_plugin.h"
#include "bolts/select/selectors.h"

namespace millrace {
namespace {

// QBroker loads some wrong paths, and fails only the messages that reach them. Its files must go on
// serving their other rulesets.
Result<std::unique_ptr<Selector>> failLaterIfImported(Error error, std::string_view key,
                                                      const Given& given) {
  const Place& place = given.place(key);
  if (!place.file || !place.file->imported) return error;
  given.warn(key, error.message + "; as in QBroker, this ruleset's messages will go to failure");
  return makeFailingSelector(std::move(error));
}

}  // namespace

void SelectRule::describe(Keys& keys) {
  Rule::describe(keys);
  split_.describe(keys);
  keys.optional("Pattern", pattern_, "A regex, each match of which is an item.");
  keys.optional("XPath", xpath_, "An XPath 1.0 expression, each node of which is an item.")
      .alias("XPathExpression");
  keys.optional("Namespaces", namespaces_, "The URI of each prefix that the XPath uses.");
  keys.optional("CheckNameSpace", checkNamespaces_,
                "Fails a document that uses a prefix which it does not declare.");
  keys.optional("JSONPath", jsonPath_,
                "A path in QBroker's dialect or, if it begins with `$`, in RFC 9535's.")
      .alias("JSONPathExpression");
  keys.optional("ClassName", className_, "The name that a plug-in selector is registered under.");
  keys.optional("SelectorArgument", selectorArgument_, "The plug-in's own configuration.")
      .alias("SelectorArguments");
  keys.optional("Document", document,
                "What to select from: `body` (the default), `mq_header` or a property.");
  keys.optional("StoreField", storeField_,
                "Selects from a file instead: the property that holds its path, or the path.");
  keys.optional("CountField", countField_, "The property that gets the number of items.");
  keys.optional("XAMode", xaMode, "Overrides the node's XAMode.");
  acceptIdleSelectKeys(keys);
}

void SelectRule::check(const Given& given) {
  Rule::check(given);
  if (preferredOutLink) return;
  const std::string_view operation = chooseOperation(given);
  if (auto made = makeSelector(operation, given)) {
    selector = *std::move(made);
  } else {
    given.error(operation, made.error().message);
  }
  if (!storeField_.empty()) storeField.emplace(storeField_, given.place("StoreField"));
  if (storeField && !document.isBody()) {
    given.error("Document", "StoreField also says what to select from; remove one of the two");
  }
  std::optional<Field> countField;
  if (!countField_.empty()) {
    const Result<> settable = countField.emplace(countField_).checkSettable();
    if (!settable) given.error("CountField", settable.error().message);
  }
  inheritance = Inheritance(stringProperty, std::move(countField), !operation.empty());
}

// The key that decides it, in QBroker's order of precedence; empty for a split.
std::string_view SelectRule::chooseOperation(const Given& given) const {
  const std::pair<std::string_view, const std::string&> operations[] = {
      {"ClassName", className_}, {"Pattern", pattern_}, {"XPath", xpath_}, {"JSONPath", jsonPath_}};
  std::string_view chosen;
  const auto overrule = [&](std::string_view key) {
    given.warn(key, fmt::format("has no effect, since the ruleset selects by its {}", chosen));
  };
  for (const auto& [key, value] : operations) {
    if (value.empty()) continue;
    if (chosen.empty()) {
      chosen = key;
    } else {
      overrule(key);
    }
  }
  for (const std::string_view key :
       {"SOTBytes", "EOTBytes", "Offhead", "Offtail", "MaxNumberMessage"}) {
    if (!chosen.empty() && given.has(key)) overrule(key);
  }
  return chosen;
}

Result<std::unique_ptr<Selector>> SelectRule::makeSelector(std::string_view operation,
                                                           const Given& given) const {
  if (operation.empty()) return makeSplitSelector(split_);
  if (operation == "ClassName") return makePluginSelector(className_, selectorArgument_);
  if (operation == "Pattern") return makePatternSelector(pattern_);
  if (operation == "JSONPath") {
    Result<JsonPath> path = JsonPath::parse(jsonPath_);
    if (path) return makeJsonPathSelector(*std::move(path));
    if (JsonPath::isStandard(jsonPath_)) return path.error();
    return failLaterIfImported(path.error(), operation, given);
  }
  Result<XPath> path = XPath::compile(xpath_, {namespaces_, checkNamespaces_});
  if (!path) return path.error();
  if (path->givesNodes()) return makeXPathSelector(*std::move(path), split_.mostItemBytes.bytes);
  return failLaterIfImported(
      Error{fmt::format("the XPath \"{}\" gives a value, but items must be nodes", xpath_)},
      operation, given);
}

}  // namespace millrace
