#pragma once

#include <libxml/parser.h>

#include <map>
#include <set>

#include "formats/xml/entity_budget.h"
#include "formats/xml/parser.h"

// The handlers that watch libxml2 as it parses: they keep the limits, and note what goes wrong.
namespace millrace::xml {

// Counts each tag's attributes ahead of libxml2, which compares them all before it tells of one.
class AttributeCounter {
 public:
  bool admits(std::string_view piece);

 private:
  // Any other value is the quote that ends an attribute.
  enum : int { kTag = 256, kName, kAttribute };
  int awaited_ = kTag;
  int count_ = 0;
};

// Of one document. Its parser's `_private` points here.
struct Progress {
  Findings findings;
  std::string error;
  AttributeCounter attributes;
  EntityBudget entities;
  xmlEntity plainEntity{.type = XML_ENTITY_DECL, .etype = XML_INTERNAL_PREDEFINED_ENTITY};
  size_t fedBytes = 0;
  size_t defaultedBytes = 0;
  size_t dtdBytes = 0;
  // A parser that is used again has those of earlier documents.
  int earlierNames = 0;
  // By element, how many the DTD declares.
  std::map<std::string, int> declaredAttributes;
  // The namespaces of the elements before the first with no prefix.
  std::set<std::string, std::less<>> earlyNamespaces;

  void noteElement(bool hasPrefix, std::string_view uri);
  // Before libxml2 is given the piece.
  Result<> admit(std::string_view piece);
  // Whether it may read `bytes` more; if not, `error` says why. This bounds what no handler hears
  // of, such as one vast declaration, or the rest of a document that is malformed.
  bool mayReadOn(const xmlParserCtxt& parser, size_t bytes);
  Error failure() const { return Error{error.empty() ? "malformed XML" : error}; }
};

void installGuards(xmlSAXHandler& sax);

std::string malformedAt(int line, int column, std::string_view problem);

}  // namespace millrace::xml
