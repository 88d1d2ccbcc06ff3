// Millrace's own readers of XML and JSON, held against the libraries that they stand in for.
#include <rapidjson/reader.h>

#include "formats/json/document.h"
#include "formats/xml/xpath.h"
#include "tests/fuzz/promise.h"
#include "tests/fuzz/targets.h"
#include "tests/support/selected.h"
#include "topology/base/text.h"

namespace millrace::fuzz {
namespace {

// Parentheses leave a path to libxml2.
void xmlDocument(std::string_view input) {
  static const auto kPaths = [] {
    std::vector<std::pair<XPath, XPath>> paths;
    for (const std::string text : {"//*", "//@a", "//text()", "/r/i[@a='1']", "//p:j"}) {
      const XmlOptions options{{{"p", "u"}}};
      paths.emplace_back(*XPath::compile(text, options),
                         *XPath::compile("(" + text + ")", options));
    }
    return paths;
  }();
  const Message own(Bytes::copy(input), BodyType::kBytes);
  const Message reference(Bytes::copy(input), BodyType::kBytes);
  for (const auto& [simple, general] : kPaths) {
    promise(test::selected(simple, own) == test::selected(general, reference),
            "a simple path finds what libxml2 finds");
  }
}

// Each key, value and bracket in order, with a mark for its kind.
struct Tokens : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Tokens> {
  test::Texts all;

  bool add(const char* kind, std::string_view text = {}) {
    all.emplace_back(kind).append(text);
    return true;
  }
  bool Null() { return add("=null"); }
  bool Bool(bool value) { return add(value ? "=true" : "=false"); }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) { return add("=", {text, size}); }
  bool String(const char* text, size_t size, bool /*copy*/) { return add("'", {text, size}); }
  bool StartObject() { return add("{"); }
  bool StartArray() { return add("["); }
  bool EndObject(size_t count) { return EndArray(count); }
  bool EndArray(size_t count) { return add("]", std::to_string(count)); }

  void addAll(const json::Document& document, const json::Node& node) {
    if (!node.isContainer()) {
      add(node.type == json::Type::kString ? "'" : "=", document.text(node));
      return;
    }
    const bool isObject = node.type == json::Type::kObject;
    add(isObject ? "{" : "[");
    for (const json::Node& member : node.members()) {
      if (isObject) add("'", document.key(member));
      addAll(document, member);
    }
    EndArray(node.memberCount);
  }
};

void jsonDocument(std::string_view input) {
  const Message message(Bytes::copy(input), BodyType::kBytes);
  const Result<const json::Document*> own = json::Document::of(message);
  if (!isUtf8(input) || input.find('\0') != input.npos) return promise(!own, "JSON is text");
  std::string text(withoutBom(input));
  if (trim(text).empty()) return;
  Tokens reference;
  rapidjson::InsituStringStream stream(text.data());
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  const bool isWrong = rapidjson::Reader().Parse<kFlags>(stream, reference).IsError();
  if (!own) {
    // RapidJSON has no limit on depth, and lets the second half of a surrogate pair stand alone.
    const std::string& why = own.error().message;
    return promise(isWrong || why.find("surrogate") != why.npos || why.find("depth") != why.npos,
                   "what RapidJSON reads is read");
  }
  Tokens read;
  read.addAll(**own, *(*own)->root());
  promise(!isWrong && read.all == reference.all, "what is read is what RapidJSON reads");
}

}  // namespace

Target xmlTarget() {
  return {xmlDocument,
          {R"(<?xml version="1.0" encoding="UTF-8"?><r xmlns:p="u"><i a='1' b="&#10;">x&amp;é)"
           "\r\n"
           R"(<![CDATA[y]]></i><!--c--><?p q?><i xmlns="d"><p:j p:a=""/></i></r>)",
           R"(<!DOCTYPE r [<!ENTITY % p '<!ENTITY e "v">'>%p;<!ENTITY f '&e;<i/>'>)"
           R"(<!ATTLIST i a CDATA '&e;'>]><r a="&e;">&e;&f;&e;&f;</r>)"}};
}

Target jsonTarget() {
  return {
      jsonDocument,
      {R"({"a": [{"b": 1, "c": "x\u00e9\n\"\ud83c\udf0a"}, -2.5e3, 0, [true, false, null], {}],)"
       R"( "é\\": "a string that is longer than any block of bytes that is read at once"})"}};
}

}  // namespace millrace::fuzz
