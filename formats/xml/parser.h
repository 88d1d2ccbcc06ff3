#pragma once

#include <libxml/tree.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "topology/base/ref.h"
#include "topology/base/result.h"

// libxml2's parser, set up for untrusted text: it reads no external entity or DTD, keeps to the
// topology's limits and those below, and makes CDATA sections and entities plain text.
namespace millrace::xml {

// libxml2's time is quadratic in each of these.
inline constexpr int kMostAttributes = 2048;
inline constexpr int kMostNamespacesInScope = 1024;

inline constexpr std::string_view kXmlNamespace = "http://www.w3.org/XML/1998/namespace";

inline std::string_view view(const xmlChar* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}
inline const xmlChar* chars(const std::string& text) {
  return reinterpret_cast<const xmlChar*>(text.c_str());
}

// What the parser saw that the tree does not readily tell.
struct Findings {
  // The namespace of the first element with no prefix, if there has been one.
  std::optional<std::string> unprefixedNamespace;
  // Whether that is not the namespace of all such elements, and of no others.
  bool namespacesAreMixed = false;
  // The first use of an undeclared prefix, with its place. It is an error only on request.
  std::string undeclaredPrefix;
};

struct Tree final : Shared {
  Tree(xmlDoc* parsed, Findings found) : document(parsed), findings(std::move(found)) {}
  Tree(const Tree&) = delete;
  ~Tree() override { xmlFreeDoc(document); }

  xmlDoc* document;
  Findings findings;
};

enum class Encoding { kUtf8, kAsDeclared };

Result<Ref<Tree>> parseTree(std::string_view text, Encoding encoding);

// Builds a tree from pieces. Between them, its owner may free the nodes that are complete.
class PushParser {
 public:
  PushParser();
  ~PushParser();

  Result<> feed(std::string_view piece, bool last);

  // Null until the document has begun.
  xmlDoc* document() const;
  // The innermost element whose end tag is still to come, if any.
  xmlNode* openElement() const;
  const Findings& findings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::xml
