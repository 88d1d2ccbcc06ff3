// Millrace's own readers of XML and JSON, held against the libraries that they stand in for.
#include <rapidjson/document.h>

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

bool isSame(const json::Document& document, const json::Node& node, const rapidjson::Value& value) {
  const auto textOf = [](const rapidjson::Value& text) {
    return std::string_view(text.GetString(), text.GetStringLength());
  };
  size_t index = 0;
  switch (node.type) {
    case json::Type::kNull: return value.IsNull();
    case json::Type::kBoolean:
      return value.IsBool() && value.GetBool() == (document.text(node) == "true");
    case json::Type::kArray:
      if (!value.IsArray() || value.Size() != node.memberCount) return false;
      for (const json::Node& element : node.members()) {
        if (!isSame(document, element, value.Begin()[index++])) return false;
      }
      return true;
    case json::Type::kObject:
      if (!value.IsObject() || value.MemberCount() != node.memberCount) return false;
      for (const json::Node& member : node.members()) {
        const auto& [key, other] = *(value.MemberBegin() + static_cast<ptrdiff_t>(index++));
        if (document.key(member) != textOf(key) || !isSame(document, member, other)) return false;
      }
      return true;
    default: return value.IsString() && document.text(node) == textOf(value);
  }
}

void jsonDocument(std::string_view input) {
  const Message message(Bytes::copy(input), BodyType::kBytes);
  const Result<const json::Document*> own = json::Document::of(message);
  if (!isUtf8(input) || input.find('\0') != input.npos) return promise(!own, "JSON is text");
  std::string text(withoutBom(input));
  if (trim(text).empty()) return;
  rapidjson::Document reference;
  reference.ParseInsitu<rapidjson::kParseNumbersAsStringsFlag>(text.data());
  if (!own) {
    // RapidJSON lets the second half of a surrogate pair stand alone.
    return promise(reference.HasParseError() || own.error().message.find("surrogate") != text.npos,
                   "what RapidJSON reads is read");
  }
  promise(!reference.HasParseError() && isSame(**own, *(*own)->root(), reference),
          "what is read is what RapidJSON reads");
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
