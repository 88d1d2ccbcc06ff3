#pragma once

#include <libxml/xpath.h>

#include <array>
#include <memory>
#include <unordered_set>

#include "formats/xml/parser.h"
#include "formats/xml/xpath_tokens.h"
#include "topology/base/free_with.h"

namespace millrace::xml {

using XPathResult = std::unique_ptr<xmlXPathObject, FreeWith<xmlXPathFreeObject>>;

// An expression that libxml2 evaluates on a tree. It holds no part of a message, so it may move
// between threads.
class TreeQuery {
 public:
  static Result<TreeQuery> compile(std::span<const Token> tokens, const XmlOptions& options);

  // Gives the variables in `tokens`, as they were compiled, their values from the message.
  Result<> bind(std::span<const Token> tokens, const Message& message);
  Result<XPathResult> evaluate(xmlDoc* document, const Findings& findings);

 private:
  // One for each NameForm.
  using Stage = std::array<std::unique_ptr<xmlXPathCompExpr, FreeWith<xmlXPathFreeCompExpr>>, 3>;
  using NodeSet = std::unordered_set<xmlNode*>;

  NameForm formFor(const Findings& findings);
  Result<XPathResult> run(const Stage& stage, NameForm form, xmlNode* from);
  Result<NodeSet> follow(const std::vector<Stage>& path, NameForm form, xmlNode* root);

  std::unique_ptr<xmlXPathContext, FreeWith<xmlXPathFreeContext>> context_;
  // See path_stages.h.
  std::vector<std::vector<Stage>> paths_;
  std::string defaultNamespace_;
  bool checkNamespaces_ = false;
};

// In document order; none if the result is not a node set.
std::span<xmlNode* const> nodesOf(const XPathResult& result);

// XPath's string().
std::string stringOf(const XPathResult& result);

}  // namespace millrace::xml
