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

}  // namespace

void bareSplit(const std::string& body, Yield& yield) {
  for (size_t start = 0, end = 0; (end = body.find('\n', start)) != std::string::npos;
       start = end + 1) {
    deliverText(std::string_view(body).substr(start, end - start), yield);
  }
}

void bareRegex(const std::string& body, Yield& yield) {
  static const RE2 kItem(R"(\[sku=\d+ [^\]]*\])");
  re2::StringPiece item;
  for (size_t start = 0; kItem.Match(body, start, body.size(), RE2::UNANCHORED, &item, 1);
       start = item.end() - body.data()) {
    deliverText({item.data(), item.size()}, yield);
  }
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
  static rapidjson::StringBuffer text;
  rapidjson::Document document;
  document.Parse(body.c_str());
  rapidjson::Writer writer(text);
  for (const rapidjson::Value& item : document["items"].GetArray()) {
    text.Clear();
    writer.Reset(text);
    item.Accept(writer);
    deliver({text.GetString(), text.GetSize()},
            std::string_view(item["status"].GetString()) == "backorder", yield);
  }
}

}  // namespace millrace::bench
