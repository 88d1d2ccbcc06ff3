#pragma once

#include <variant>

#include "formats/document_field.h"
#include "formats/json/json_path.h"
#include "formats/xml/xpath.h"
#include "topology/config/value_types.h"

namespace millrace {

// The field of a message that conditions test.
class Target {
 public:
  using Where = std::variant<XPath, JsonPath, Field>;

  Target(Where where, DocumentField document);

  // Such as `XPath /doc/type`. Two targets with one name are the same.
  const std::string& name() const { return name_; }

  // Nothing if the field does not exist. Valid until the next call.
  Result<std::optional<std::string_view>> read(const Message& message);

  // The same where that is quick, as for a property or an item's plain value. Else `data()` is
  // null.
  [[gnu::always_inline]] std::string_view glance(const Message& message) {
    if (const auto* field = std::get_if<Field>(&where_))
      return field->textOrNull(message, scratch_);
    if (!document_.isBody()) return {};
    const auto* xpath = std::get_if<XPath>(&where_);
    return xpath ? xpath->plainValue(message) : std::get<JsonPath>(where_).plainValue(message);
  }

 private:
  Where where_;
  DocumentField document_;
  std::string name_;
  std::string scratch_;
};

// The keys that choose a target, for the whole bolt or for one condition.
class TargetKeys {
 public:
  void describe(Keys& keys);
  // Reports keys that contradict each other.
  void check(const Given& given);

  bool isGiven() const { return isGiven_; }
  // `outer` supplies what these keys leave out. Nothing if it is wrong, which is reported.
  std::optional<Target> compile(const TargetKeys& outer, const XmlOptions& options,
                                Problems& problems) const;

 private:
  std::string xpath_;
  Place xpathPlace_;
  std::optional<JsonPath> jsonPath_;
  std::string property_;
  std::optional<DocumentField> document_;
  bool isGiven_ = false;
};

}  // namespace millrace
