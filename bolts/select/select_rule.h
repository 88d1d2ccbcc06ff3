#pragma once

#include "bolts/rules/rule.h"
#include "bolts/select/inheritance.h"
#include "bolts/select/split.h"
#include "bolts/select/store_field.h"
#include "formats/document_field.h"

namespace millrace {

// A ruleset of the select bolt.
class SelectRule : public Rule {
 public:
  void describe(Keys& keys);
  void check(const Given& given);

  // Null for a ruleset with a PreferredOutLink.
  std::unique_ptr<Selector> selector;
  DocumentField document;
  std::optional<StoreField> storeField;
  Inheritance inheritance;
  std::optional<int> xaMode;

 private:
  std::string_view chooseOperation(const Given& given) const;
  Result<std::unique_ptr<Selector>> makeSelector(std::string_view operation,
                                                 const Given& given) const;

  SplitOptions split_;
  std::string pattern_;
  std::string xpath_;
  bool checkNamespaces_ = false;
  NamedValues<std::string> namespaces_;
  std::string jsonPath_;
  std::string className_;
  Setting selectorArgument_;
  std::string storeField_;
  std::string countField_;
};

}  // namespace millrace
