#include "tools/bench/operations.h"

#include "tools/bench/bare_libraries.h"

namespace millrace::bench {
namespace {

std::string ruleset(const std::string& type, const std::string& keys) {
  return "type: " + type + ", Ruleset: [{Name: only, " + keys + "}]";
}

Operation select(const std::string& name, std::string_view bodies, const std::string& keys) {
  return {"select " + name, bodies, {ruleset("select", keys)}, true};
}

Operation branch(const std::string& name, std::string_view bodies, const std::string& target,
                 const std::string& test) {
  return {"branch " + name,
          bodies,
          {"type: branch, " + target + ", conditions: [{event: done, " + test + "}]"}};
}

Operation action(const std::string& name, const std::string& keys) {
  return {"action " + name, "split", {ruleset("action", keys)}};
}

Operation format(const std::string& name, const std::string& field, const std::string& text,
                 const std::string& substitution) {
  return action(name, "FormatterArgument: [{FieldName: " + field + ", Template: '" + text +
                          "', Substitution: '" + substitution + "'}]");
}

Operation onBody(const std::string& name, const std::string& substitution) {
  return format(name, "body", "##body##", substitution);
}

Operation against(Operation operation, std::string_view library,
                  size_t (*bare)(const std::string&)) {
  operation.library = library;
  operation.bare = bare;
  return operation;
}

Operation waiting(Operation operation) {
  operation.wiresBypass = true;
  return operation;
}

Operation then(Operation first, const Operation& second) {
  first.bolts.push_back(second.bolts.front());
  return first;
}

std::vector<Operation> selections() {
  const std::string lines = "EOTBytes: '0x0a', Offtail: 1";
  const std::string exists = "type: targetExists";
  return {
      against(select("split", "split", lines), "memchr", countLines),
      select("split, SOT and EOT", "regex", "SOTBytes: '0x5b', EOTBytes: '0x5d', Offhead: 1"),
      select("split, all properties", "split", lines + ", StringProperty: {}"),
      select("split, listed properties", "split", lines + ", StringProperty: [region, JMSType]"),
      waiting(select("split, XAMode and count", "split", lines + ", CountField: n")),
      select("split, StoreField", "split", lines + ", StoreField: FILE"),
      against(select("Pattern", "regex", R"(Pattern: '\[sku=\d+ [^\]]*\]')"), "RE2", countMatches),
      select("Pattern, variable", "regex", R"(Pattern: '\[sku=\d+ ##absent##[^\]]*\]')"),
      against(select("XPath, simple", "xml", "XPath: /order/item"), "SAX parse", countElements),
      select("XPath, variable", "xml", R"(XPath: '//item[status!="##region##"]/sku/text()')"),
      select("XPath, general", "xml", "XPath: '//item[string-length(sku) = 6]'"),
      select("XPath, StoreField", "xml", "XPath: /order/item, StoreField: FILE"),
      then(select("XPath, then branch", "xml", "XPath: /order/item"),
           branch("", "", "targetElement: /item/status", exists)),
      against(select("JSONPath, QBroker's", "json", "JSONPath: items"), "parse, write",
              rewriteJson),
      select("JSONPath, RFC 9535", "json", "JSONPath: '$.items[*]'"),
      select("JSONPath, filter", "json", "JSONPath: '$..[?@.sku > 1].note'"),
      then(select("JSONPath, then branch", "json", "JSONPath: items"),
           branch("", "", "JSONPath: status", exists))};
}

std::vector<Operation> branches() {
  const std::string status = "targetElement: /order/item/status";
  return {branch("targetExists", "xml", status, "type: targetExists"),
          branch("empty", "xml", status, "type: empty, not: true"),
          branch("equals", "xml", status, "type: equals, value: lost, not: true"),
          branch("equalsIgnoreCase", "xml", status, "type: equalsIgnoreCase, value: x, not: true"),
          branch("regex", "xml", status, "type: regex, value: 'ready|back.*'"),
          branch("exists", "xml", status, "type: exists, value: FILE"),
          branch("isFile", "xml", status, "type: isFile, value: FILE"),
          branch("isDirectory", "xml", status, "type: isDirectory, value: /"),
          branch("on a JSONPath", "json", "JSONPath: 'items[0].sku'", "type: targetExists"),
          branch("on a property", "split", "property: region", "type: equals, value: eu"),
          branch("on the body", "split", "property: body", "type: regex, value: '(?s).*note=.*'"),
          branch("on mq_header", "split", "document: mq_header, targetElement: //JMSType",
                 "type: equals, value: order")};
}

std::vector<Operation> actions(const std::string& echoUrl) {
  const Operation toText = action("", "MessageType: jms_text");
  return {action("copy", "ActionOrder: none"),
          waiting(action("ActionOrder first", "ActionOrder: first")),
          waiting(action("ActionOrder last", "ActionOrder: last")),
          action("StringProperty", "StringProperty: {level: high, JMSType: alert}"),
          then(action("to bytes and back", "MessageType: jms_bytes"), toText),
          then(action("to a map and back", "MessageType: jms_map"), toText),
          action("to an object", "MessageType: jms_object"),
          action("DataType",
                 "FormatterArgument: [{FieldName: n, Template: '##store##', DataType: int}]"),
          format("Template", "body", R"(<alert region="##region##">##body##</alert>)", ""),
          onBody("s/ literal", "s/status=/state:/g"),
          onBody("s/ with groups", R"(s/sku=(\d+)/$1/g)"),
          onBody("s/ by line", "s/^sku/id/m"),
          onBody("upper", "s//:=upper/e"),
          onBody("lower", "s//:=lower/e"),
          onBody("md5", "s//:=md5/e"),
          onBody("chop", "s//:=chop/e"),
          onBody("encode", "s//:=encode/e"),
          onBody("decode", "s//:=decode/e"),
          format("replace", "body", "##body##!ready!set", "s//:=replace/e"),
          format("sub", "body", "##body##!re+ady!set", "s//:=sub/e"),
          format("gsub", "body", "##body##!re+ady!set", "s//:=gsub/e"),
          format("arithmetic", "n", "##store##", "s//*=3/e"),
          format("interval", "n", "##store##", "s//?=[0,500]0/e"),
          format("maths", "n", "##store##", "s//:=sqrt/e"),
          format("eval", "n", "(##store## + 2) * 3", "s//:=eval/e"),
          format("time to date", "n", "##store##", "s//#=yyyy-MM-dd HH:mm:ss/e"),
          format("date to time", "n", "2024-02-29 12:00:00", "s//~=yyyy-MM-dd HH:mm:ss/e"),
          then(action("mq_header and back", "ClassName: mq_header"),
               action("", "ClassName: read_mq_header")),
          action("http", "ClassName: http, ActionArgument: {URL: '" + echoUrl + "'}"),
          action("command", "ClassName: command, ActionArgument: {Command: [cat]}")};
}

}  // namespace

std::vector<Operation> operations(const std::string& echoUrl) {
  std::vector<Operation> all;
  for (const auto& part : {selections(), branches(), actions(echoUrl)}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace millrace::bench
