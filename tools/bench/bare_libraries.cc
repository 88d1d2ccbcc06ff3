#include "tools/bench/bare_libraries.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <re2/re2.h>

namespace millrace::bench {
namespace {

void deliver(std::string_view item, bool late, Yield& yield) {
  static std::string alert;
  if (late) item = alert.assign("late in ").append("eu").append(": ").append(item);
  yield.add(item.size());
}

void deliverText(std::string_view item, Yield& yield) {
  deliver(item, item.find("=backorder") != std::string_view::npos, yield);
}

const xmlChar* xmlText(const char* text) {
  return reinterpret_cast<const xmlChar*>(text);
}

bool isLate(const xmlNode* item) {
  for (const xmlNode* child = item->children; child != nullptr; child = child->next) {
    if (xmlStrEqual(child->name, xmlText("status")) == 0) continue;
    return xmlStrEqual(child->children->content, xmlText("backorder")) != 0;
  }
  return false;
}

template <class Take>
size_t forEachLine(const std::string& body, Take take) {
  size_t count = 0;
  for (size_t start = 0, end = 0; (end = body.find('\n', start)) != std::string::npos;
       start = end + 1, ++count) {
    take(std::string_view(body).substr(start, end - start));
  }
  return count;
}

template <class Take>
size_t forEachMatch(const std::string& body, Take take) {
  static const RE2 kItem(R"(\[sku=\d+ [^\]]*\])");
  re2::StringPiece item;
  size_t count = 0;
  for (size_t start = 0; kItem.Match(body, start, body.size(), RE2::UNANCHORED, &item, 1);
       start = item.end() - body.data(), ++count) {
    take(std::string_view(item.data(), item.size()));
  }
  return count;
}

template <class Take>
size_t forEachJsonItem(const std::string& body, Take take) {
  static rapidjson::StringBuffer text;
  rapidjson::Document document;
  document.Parse(body.c_str());
  rapidjson::Writer writer(text);
  for (const rapidjson::Value& item : document["items"].GetArray()) {
    text.Clear();
    writer.Reset(text);
    item.Accept(writer);
    take(std::string_view(text.GetString(), text.GetSize()), item);
  }
  return document["items"].Size();
}

}  // namespace

void bareSplit(const std::string& body, Yield& yield) {
  forEachLine(body, [&](std::string_view item) { deliverText(item, yield); });
}

void bareRegex(const std::string& body, Yield& yield) {
  forEachMatch(body, [&](std::string_view item) { deliverText(item, yield); });
}

void bareXml(const std::string& body, Yield& yield) {
  static xmlParserCtxt* const kParser = xmlNewParserCtxt();
  static xmlXPathCompExpr* const kPath = xmlXPathCompile(xmlText("/order/item"));
  static xmlXPathContext* const kContext = xmlXPathNewContext(nullptr);
  static xmlBuffer* const kBuffer = xmlBufferCreate();
  xmlDoc* document = xmlCtxtReadMemory(kParser, body.data(), static_cast<int>(body.size()), nullptr,
                                       nullptr, XML_PARSE_COMPACT | XML_PARSE_HUGE);
  kContext->doc = document;
  xmlXPathObject* found = xmlXPathCompiledEval(kPath, kContext);
  for (int index = 0; index < found->nodesetval->nodeNr; ++index) {
    xmlNode* item = found->nodesetval->nodeTab[index];
    xmlBufferEmpty(kBuffer);
    const auto size = static_cast<size_t>(xmlNodeDump(kBuffer, document, item, 0, 0));
    deliver({reinterpret_cast<const char*>(xmlBufferContent(kBuffer)), size}, isLate(item), yield);
  }
  xmlXPathFreeObject(found);
  xmlFreeDoc(document);
}

void bareJson(const std::string& body, Yield& yield) {
  forEachJsonItem(body, [&](std::string_view text, const rapidjson::Value& item) {
    deliver(text, std::string_view(item["status"].GetString()) == "backorder", yield);
  });
}

size_t countLines(const std::string& body) {
  return forEachLine(body, [](std::string_view /*item*/) {});
}

size_t countMatches(const std::string& body) {
  return forEachMatch(body, [](std::string_view /*item*/) {});
}

size_t countElements(const std::string& body) {
  static size_t count = 0;
  static xmlParserCtxt* const kParser = xmlNewParserCtxt();
  *kParser->sax = {.initialized = XML_SAX2_MAGIC,
                   .endElementNs = [](auto... /*unused*/) { ++count; }};
  count = 0;
  xmlCtxtReadMemory(kParser, body.data(), static_cast<int>(body.size()), nullptr, nullptr,
                    XML_PARSE_HUGE);
  if (!kParser->wellFormed) throw std::runtime_error("libxml2 did not read the whole body");
  return count;
}

size_t rewriteJson(const std::string& body) {
  return forEachJsonItem(body, [](std::string_view /*text*/, const rapidjson::Value& /*item*/) {});
}

}  // namespace millrace::bench
