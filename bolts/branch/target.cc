#include "bolts/branch/target.h"

#include <fmt/core.h>

namespace millrace {

Target::Target(Where where, DocumentField document)
    : where_(std::move(where)), document_(std::move(document)) {
  if (const auto* field = std::get_if<Field>(&where_)) {
    name_ = fmt::format("property {}", field->name().view());
    return;
  }
  const auto* xpath = std::get_if<XPath>(&where_);
  name_ = xpath ? "XPath " + xpath->text() : "JSONPath " + std::get<JsonPath>(where_).text();
  if (!document_.isBody()) name_ += fmt::format(" in {}", document_.name());
}

Result<std::optional<std::string_view>> Target::read(const Message& message) {
  if (const auto* field = std::get_if<Field>(&where_)) return field->text(message, scratch_);
  const auto valueIn = [&](const Message& document) {
    if (const auto* xpath = std::get_if<XPath>(&where_)) {
      return xpath->value(document, message, scratch_);
    }
    return std::get<JsonPath>(where_).value(document, message, scratch_);
  };
  if (document_.isBody()) return valueIn(message);
  const Result<Message> document = document_.extract(message);
  if (!document) return document.error();
  auto value = valueIn(*document);
  // It may point into the document, which ends here.
  if (value && *value) **value = scratch_.assign(**value);
  return value;
}

void TargetKeys::describe(Keys& keys) {
  keys.optional("targetElement", xpath_, "The XPath of the field to test.").alias("XPath");
  keys.optional("JSONPath", jsonPath_, "The JSONPath of the field to test, in either dialect.");
  keys.optional("property", property_, "The property or JMS header to test.");
  keys.optional("document", document_,
                "What a path is aimed at: `body` (the default), `mq_header` or a property.");
}

void TargetKeys::check(const Given& given) {
  xpathPlace_ = given.place("targetElement");
  // A wrong JSONPath has been reported, and still counts.
  const Setting* jsonPath = given.find("JSONPath");
  const int count = !xpath_.empty() + (jsonPath && jsonPath->isScalar()) + !property_.empty();
  isGiven_ = count > 0;
  if (count > 1) given.error({}, "give only one of targetElement, JSONPath and property");
}

std::optional<Target> TargetKeys::compile(const TargetKeys& outer, const XmlOptions& options,
                                          Problems& problems) const {
  const TargetKeys& chosen = isGiven() ? *this : outer;
  const DocumentField document = document_.value_or(outer.document_.value_or(DocumentField()));
  if (chosen.jsonPath_) return Target(*chosen.jsonPath_, document);
  if (!chosen.property_.empty()) return Target(Field(chosen.property_), document);
  if (chosen.xpath_.empty()) return std::nullopt;
  Result<XPath> path = XPath::compile(chosen.xpath_, options);
  if (path) return Target(*std::move(path), document);
  // The outer keys report their own mistake, once.
  if (&chosen == this) problems.error(xpathPlace_, path.error().message);
  return std::nullopt;
}

}  // namespace millrace
