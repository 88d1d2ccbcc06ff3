#include "formats/xml/tree_query.h"

#include <libxml/xpathInternals.h>

#include <charconv>
#include <cmath>

#include "formats/xml/path_stages.h"
#include "topology/base/text.h"

namespace millrace::xml {
namespace {

constexpr char kNotNodes[] = "a value is used where nodes are needed";
constexpr char kTooManyNodes[] = "it is over the limit of 10 million nodes";

// Given a handler, libxml2 records an error's code but not its words.
std::string problemOf(const xmlXPathContext& context) {
  switch (context.lastError.code) {
    case XML_XPATH_INVALID_TYPE: return kNotNodes;
    case XML_XPATH_MEMORY_ERROR:
    case XML_ERR_NO_MEMORY: return kTooManyNodes;
    case XML_XPATH_INVALID_PREDICATE_ERROR: return "a predicate is not an XPath 1.0 expression";
    default: return "it is not an XPath 1.0 expression";
  }
}

// libxml2 prints a whole number above 2^31 with an exponent, which XPath does not allow.
std::string numberText(double number) {
  char digits[400];
  return {digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr};
}

// Adds those of `wanted` that are `node` or within it. False if the set can hold no more.
bool addInDocumentOrder(xmlNode* node, const std::unordered_set<xmlNode*>& wanted,
                        xmlNodeSet* set) {
  if (wanted.contains(node) && xmlXPathNodeSetAddUnique(set, node) != 0) return false;
  if (node->type != XML_ELEMENT_NODE && node->type != XML_DOCUMENT_NODE) return true;
  auto* attributes =
      node->type == XML_ELEMENT_NODE ? reinterpret_cast<xmlNode*>(node->properties) : nullptr;
  for (xmlNode* first : {attributes, node->children}) {
    for (xmlNode* within = first; within; within = within->next) {
      if (!addInDocumentOrder(within, wanted, set)) return false;
    }
  }
  return true;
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
  for (const std::vector<TokenRange>& ranges : stagesOf(tokens)) {
    std::vector<Stage>& path = query.paths_.emplace_back();
    for (const TokenRange range : ranges) {
      // The parentheses keep libxml2 from its pattern matcher, which differs from XPath in places.
      const std::string opening = path.empty() ? "(" : "(.";
      Stage& stage = path.emplace_back();
      for (size_t form = 0; form < stage.size(); ++form) {
        const std::string expression =
            opening + spell(tokens, range, static_cast<NameForm>(form)) + ")";
        stage[form].reset(xmlXPathCtxtCompile(context, chars(expression)));
        if (!stage[form]) return Error{problemOf(*context)};
      }
    }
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
  auto* root = reinterpret_cast<xmlNode*>(document);
  const NameForm form = formFor(findings);
  if (paths_.size() == 1 && paths_[0].size() == 1) return run(paths_[0][0], form, root);
  NodeSet all;
  for (const std::vector<Stage>& path : paths_) {
    Result<NodeSet> found = follow(path, form, root);
    if (!found) return found.error();
    all.merge(*found);
  }
  XPathResult result(xmlXPathNewNodeSet(nullptr));
  if (!addInDocumentOrder(root, all, result->nodesetval)) return Error{kTooManyNodes};
  return result;
}

NameForm TreeQuery::formFor(const Findings& findings) {
  const std::optional<std::string>& uri = findings.unprefixedNamespace;
  if (findings.namespacesAreMixed) return NameForm::kSpelled;
  if (!uri || uri->empty()) return NameForm::kPlain;
  if (*uri != defaultNamespace_) {
    defaultNamespace_ = *uri;
    xmlXPathRegisterNs(context_.get(), BAD_CAST kDefaultPrefix, chars(*uri));
  }
  return NameForm::kPrefixed;
}

Result<XPathResult> TreeQuery::run(const Stage& stage, NameForm form, xmlNode* from) {
  context_->node = from;
  context_->contextSize = 1;
  context_->proximityPosition = 1;
  xmlResetLastError();
  XPathResult result(xmlXPathCompiledEval(stage[static_cast<size_t>(form)].get(), context_.get()));
  // When a set that it merges into is full, libxml2 drops that set, tells only the thread, and
  // goes on to a wrong result.
  const xmlError* aside = xmlGetLastError();
  const bool overflowed = aside && aside->code == XML_ERR_NO_MEMORY;
  if (!result || overflowed) {
    return Error{"the XPath can't be evaluated: " +
                 (overflowed ? kTooManyNodes : problemOf(*context_))};
  }
  return result;
}

Result<TreeQuery::NodeSet> TreeQuery::follow(const std::vector<Stage>& path, NameForm form,
                                             xmlNode* root) {
  NodeSet reached{root};
  for (const Stage& stage : path) {
    for (xmlNode* from : std::exchange(reached, {})) {
      const Result<XPathResult> result = run(stage, form, from);
      if (!result) return result.error();
      if ((*result)->type != XPATH_NODESET) return Error{kNotNodes};
      reached.insert(nodesOf(*result).begin(), nodesOf(*result).end());
    }
  }
  return reached;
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
