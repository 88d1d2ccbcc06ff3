#include "formats/xml/parse_guard.h"

#include <fmt/core.h>
#include <libxml/SAX2.h>

#include <climits>
#include <vector>

#include "topology/api/limits.h"
#include "topology/base/text.h"

namespace millrace::xml {
namespace {

// An entity's elements are parsed apart from those around its use, and then copied.
constexpr int kMostDepthInEntity = 256;

xmlParserCtxt& parserOf(void* context) {
  return *static_cast<xmlParserCtxt*>(context);
}

Progress& progressOf(void* context) {
  return *static_cast<Progress*>(parserOf(context)._private);
}

std::string_view wording(const xmlError& error) {
  switch (error.code) {
    case XML_ERR_DOCUMENT_END: return "it does not end where its root element does";
    default: return error.message ? error.message : "";
  }
}

void onError(void* context, xmlError* error) {
  Progress& progress = progressOf(context);
  // libxml2 would leave out, with a warning, the text of an entity that an unread DTD may declare.
  const bool unknownEntity =
      error->code == XML_WAR_UNDECLARED_ENTITY || error->code == XML_ERR_UNDECLARED_ENTITY;
  if (error->code == XML_NS_ERR_UNDEFINED_NAMESPACE) {
    std::string& first = progress.findings.undeclaredPrefix;
    if (first.empty()) first = malformedAt(error->line, error->int2, wording(*error));
  } else if (progress.error.empty() &&
             (error->level == XML_ERR_FATAL || unknownEntity || error->code == XML_ERR_NO_MEMORY)) {
    progress.error = malformedAt(error->line, error->int2, wording(*error));
    if (unknownEntity) progress.error += " (external entities and DTDs are never read)";
  }
}

void refuse(void* context, std::string_view limit) {
  Progress& progress = progressOf(context);
  if (progress.error.empty()) {
    progress.error =
        fmt::format("the XML at line {}, column {} is over {}", xmlSAX2GetLineNumber(context),
                    xmlSAX2GetColumnNumber(context), limit);
  }
  xmlStopParser(&parserOf(context));
}

// Each prefix that is in force, followed by its URI.
std::vector<const xmlChar*> namespacesInScope(const xmlParserCtxt& parser) {
  std::vector<const xmlChar*> bindings;
  std::set<std::string_view> prefixes;
  for (int at = parser.nsNr - 2; at >= 0; at -= 2) {
    if (!prefixes.insert(view(parser.nsTab[at])).second) continue;
    bindings.insert(bindings.end(), parser.nsTab + at, parser.nsTab + at + 2);
  }
  return bindings;
}

void onStartElement(void* context, const xmlChar* name, const xmlChar* prefix, const xmlChar* uri,
                    int namespaceCount, const xmlChar** namespaces, int attributeCount,
                    int defaultedCount, const xmlChar** attributes) {
  const xmlParserCtxt& parser = parserOf(context);
  Progress& progress = progressOf(context);
  if (std::cmp_greater_equal(parser.nodeNr, most(LimitKey::kXmlDepth))) {
    return refuse(context, wordingOf(LimitKey::kXmlDepth));
  }
  if (parser.depth > 0 && parser.nodeNr > kMostDepthInEntity) {
    return refuse(context, fmt::format("the limit of {} levels in an entity", kMostDepthInEntity));
  }
  if (parser.nsNr / 2 > kMostNamespacesInScope) {
    return refuse(context,
                  fmt::format("the limit of {} namespace declarations", kMostNamespacesInScope));
  }
  // libxml2 builds an entity's elements apart from the tree, where they would lose its namespaces.
  std::vector<const xmlChar*> inherited;
  if (parser.depth > 0 && parser.nodeNr == 1) {
    inherited = namespacesInScope(parser);
    namespaces = inherited.data();
    namespaceCount = static_cast<int>(inherited.size() / 2);
  }
  // Each attribute is five pointers, of which the last two bound its value.
  for (int i = attributeCount - defaultedCount; i < attributeCount; ++i) {
    progress.defaultedBytes += sizeof(xmlAttr) + (attributes[5 * i + 4] - attributes[5 * i + 3]);
  }
  // These can be defaults too, and libxml2 does not say which are.
  for (int i = 0; i < namespaceCount; ++i) {
    progress.defaultedBytes += sizeof(xmlNs) + view(namespaces[2 * i + 1]).size();
  }
  if (progress.defaultedBytes > most(LimitKey::kEntityBytes) + 100 * progress.fedBytes) {
    return refuse(context,
                  wordingOf(LimitKey::kEntityBytes) + " on default attributes and namespaces");
  }
  progress.noteElement(prefix != nullptr, view(uri));
  xmlSAX2StartElementNs(context, name, prefix, uri, namespaceCount, namespaces, attributeCount,
                        defaultedCount, attributes);
}

void refuseAttributes(void* context) {
  refuse(context, fmt::format("the limit of {} attributes", kMostAttributes));
}

void onAttributeDeclared(void* context, const xmlChar* element, const xmlChar* name, int type,
                         int presence, const xmlChar* fallback, xmlEnumeration* choices) {
  xmlSAX2AttributeDecl(context, element, name, type, presence, fallback, choices);
  int& count = progressOf(context).declaredAttributes[std::string(view(element))];
  if (++count > kMostAttributes) refuseAttributes(context);
}

// An external entity is left undeclared, so that using it is an error.
void onEntity(void* context, const xmlChar* name, int type, const xmlChar* publicId,
              const xmlChar* systemId, xmlChar* content) {
  if (type != XML_INTERNAL_GENERAL_ENTITY && type != XML_INTERNAL_PARAMETER_ENTITY) return;
  // Its tags may have been spelled with character references, which are now replaced.
  if (!AttributeCounter().admits(view(content))) return refuseAttributes(context);
  xmlSAX2EntityDecl(context, name, type, publicId, systemId, content);
}

bool mayExpand(void* context) {
  const Progress& progress = progressOf(context);
  if (progress.error.empty() && !progress.entities.isExceeded(progress.fedBytes)) return true;
  refuse(context, wordingOf(LimitKey::kEntityBytes) + " on entity expansion");
  return false;
}

// libxml2 reads a parameter entity's text again at each use.
xmlEntity* findParameterEntity(void* context, const xmlChar* name) {
  xmlParserCtxt& parser = parserOf(context);
  xmlEntity* entity = xmlSAX2GetParameterEntity(context, name);
  if (!entity || progressOf(context).mayReadOn(parser, entity->length + 1)) return entity;
  xmlStopParser(&parser);
  return nullptr;
}

// libxml2 parses an entity at its first use, and copies the nodes at each later one.
xmlEntity* readyForContent(xmlEntity& entity, xmlEntity& plain) {
  xmlNode* parsed = entity.children;
  if (!parsed || entity.owner == 0) return &entity;
  // To add a copy of text, it measures all the text before it. It does not for one like `&lt;`.
  if (!parsed->next && parsed->type == XML_TEXT_NODE) {
    plain.content = parsed->content;
    return &plain;
  }
  // Copies of elements would have the first use's namespaces, and escape the checks above.
  xmlFreeNodeList(parsed);
  entity.children = entity.last = nullptr;
  return &entity;
}

xmlEntity* findEntity(void* context, const xmlChar* name) {
  const xmlParserCtxt& parser = parserOf(context);
  Progress& progress = progressOf(context);
  xmlEntity* entity = xmlSAX2GetEntity(context, name);
  // libxml2 also looks up the entity that it has just declared.
  const bool inAttribute = parser.instate == XML_PARSER_ATTRIBUTE_VALUE;
  if (!entity || (parser.inSubset != 0 && !inAttribute)) return entity;
  if (parser.depth == 0) {
    progress.entities.charge(*entity);
    if (!mayExpand(context)) return nullptr;
  }
  return inAttribute ? entity : readyForContent(*entity, progress.plainEntity);
}

// The push parser leaves a section's line ends as they came. `text` is never the last of its input.
void onCdata(void* context, const xmlChar* text, int size) {
  int start = 0;
  for (int at = 0; at <= size; ++at) {
    if (at < size && text[at] != '\r') continue;
    if (at > start) xmlSAX2Characters(context, text + start, at - start);
    if (at < size && text[at + 1] != '\n') xmlSAX2Characters(context, BAD_CAST "\n", 1);
    start = at + 1;
  }
}

}  // namespace

bool AttributeCounter::admits(std::string_view piece) {
  for (const unsigned char c : piece) {
    if (c == '<') {
      awaited_ = kName;
      count_ = 0;
    } else if (awaited_ == kAttribute) {
      if (c == '>') awaited_ = kTag;
      if (c == '"' || c == '\'') awaited_ = c;
    } else if (awaited_ == kName) {
      awaited_ = c == '!' || c == '?' ? kTag : kAttribute;
    } else if (awaited_ == c) {
      awaited_ = kAttribute;
      if (++count_ > kMostAttributes) return false;
    }
  }
  return true;
}

void Progress::noteElement(bool hasPrefix, std::string_view uri) {
  std::optional<std::string>& usual = findings.unprefixedNamespace;
  if (!usual && !hasPrefix) {
    usual = uri;
    findings.namespacesAreMixed = !uri.empty() && earlyNamespaces.contains(uri);
  }
  if (!usual && !earlyNamespaces.contains(uri)) earlyNamespaces.emplace(uri);
  if (usual && (hasPrefix ? !uri.empty() && uri == *usual : uri != *usual)) {
    findings.namespacesAreMixed = true;
  }
}

Result<> Progress::admit(std::string_view piece) {
  fedBytes += piece.size();
  if (piece.size() > INT_MAX) return Error{"the XML is over the limit of 2 GB"};
  if (attributes.admits(piece)) return {};
  return Error{fmt::format("an XML element is over the limit of {} attributes", kMostAttributes)};
}

bool Progress::mayReadOn(const xmlParserCtxt& parser, size_t bytes) {
  if (parser.inSubset != 0) dtdBytes += bytes;
  if (error.empty() && dtdBytes > most(LimitKey::kDtdBytes)) {
    error = "the XML's DTD is over " + wordingOf(LimitKey::kDtdBytes);
  }
  if (error.empty() &&
      std::cmp_greater(xmlDictSize(parser.dict) - earlierNames, most(LimitKey::kXmlNames))) {
    error = "the XML is over " + wordingOf(LimitKey::kXmlNames);
  }
  return error.empty();
}

void installGuards(xmlSAXHandler& sax) {
  sax.serror = onError;
  sax.startElementNs = onStartElement;
  sax.attributeDecl = onAttributeDeclared;
  sax.entityDecl = onEntity;
  sax.getEntity = findEntity;
  sax.getParameterEntity = findParameterEntity;
  sax.cdataBlock = onCdata;
  sax.externalSubset = nullptr;
  sax.resolveEntity = nullptr;
}

std::string malformedAt(int line, int column, std::string_view problem) {
  problem = trim(problem.substr(0, problem.find('\n')));
  return fmt::format("malformed XML at line {}, column {}: {}", line, column,
                     printable(excerpt(problem, 200)));
}

}  // namespace millrace::xml
