#include "formats/xml/tree_query.h"

#include <libxml/xpathInternals.h>

#include <charconv>
#include <cmath>

#include "topology/base/text.h"

namespace millrace::xml {
namespace {

// Given a handler, libxml2 records an error's code but not its words.
std::string problemOf(const xmlXPathContext& context) {
  switch (context.lastError.code) {
    case XML_XPATH_INVALID_TYPE: return "a value is used where nodes are needed";
    case XML_XPATH_MEMORY_ERROR:
    case XML_ERR_NO_MEMORY: return "it is over the limit of 10 million nodes";
    case XML_XPATH_INVALID_PREDICATE_ERROR: return "a predicate is not an XPath 1.0 expression";
    default: return "it is not an XPath 1.0 expression";
  }
}

// libxml2 prints a whole number above 2^31 with an exponent, which XPath does not allow.
std::string numberText(double number) {
  char digits[400];
  return {digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr};
}

}  // namespace

Result<TreeQuery> TreeQuery::compile(std::span<const Token> tokens, const XmlOptions& options) {
  TreeQuery query;
  query.checkNamespaces_ = options.checkNamespaces;
  query.context_.reset(xmlXPathNewContext(nullptr));
  xmlXPathContext* context = query.context_.get();
  context->error = [](void* /*data*/, xmlError* /*error*/) {};
  xmlXPathContextSetCache(context, 1, -1, 0);
  for (const auto& [prefix, uri] : options.namespaces) {
    xmlXPathRegisterNs(context, chars(prefix), chars(uri));
  }
  for (const bool anyDefault : {false, true}) {
    // The parentheses keep libxml2 from its pattern matcher, which differs from XPath in places.
    const std::string expression = "(" + spell(tokens, anyDefault) + ")";
    auto& form = query.forms_[anyDefault ? 1 : 0];
    form.reset(xmlXPathCtxtCompile(context, chars(expression)));
    if (!form) return Error{problemOf(*context)};
  }
  return query;
}

Result<> TreeQuery::bind(std::span<const Token> tokens, const Message& message) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text.isConstant()) continue;
    const std::string value = tokens[i].text.fill(message);
    if (value.find('\0') != std::string::npos || !isUtf8(value)) {
      return Error{"the value of " + tokens[i].text.source() + " is not text"};
    }
    const bool isNumber = tokens[i].kind == Token::Kind::kValue &&
                          !std::isnan(xmlXPathCastStringToNumber(chars(value)));
    xmlXPathRegisterVariable(context_.get(), chars("v" + std::to_string(i)),
                             isNumber ? xmlXPathNewFloat(xmlXPathCastStringToNumber(chars(value)))
                                      : xmlXPathNewString(chars(value)));
  }
  return {};
}

Result<XPathResult> TreeQuery::evaluate(xmlDoc* document, const Findings& findings) {
  if (checkNamespaces_ && !findings.undeclaredPrefix.empty()) {
    return Error{findings.undeclaredPrefix};
  }
  context_->doc = document;
  context_->node = reinterpret_cast<xmlNode*>(document);
  context_->contextSize = 1;
  context_->proximityPosition = 1;
  XPathResult result(
      xmlXPathCompiledEval(forms_[findings.hasDefaultNamespace ? 1 : 0].get(), context_.get()));
  if (!result) return Error{"the XPath can't be evaluated: " + problemOf(*context_)};
  return result;
}

std::span<xmlNode* const> nodesOf(const XPathResult& result) {
  const xmlNodeSet* set = result->type == XPATH_NODESET ? result->nodesetval : nullptr;
  if (!set) return {};
  return {set->nodeTab, static_cast<size_t>(set->nodeNr)};
}

std::string stringOf(const XPathResult& result) {
  const double number = result->floatval;
  if (result->type == XPATH_NUMBER && std::isfinite(number) && number != 0) {
    return numberText(number);
  }
  xmlChar* text = xmlXPathCastToString(result.get());
  std::string value(view(text));
  xmlFree(text);
  return value;
}

}  // namespace millrace::xml
