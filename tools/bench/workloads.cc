#include "tools/bench/workloads.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/bench/bare_libraries.h"
#include "tools/bench/bodies.h"

namespace millrace::bench {
namespace {

std::string select(std::string_view keys) {
  return fmt::format(
      "type: select, Ruleset: [{{Name: order, JMSPropertyGroup: [{{JMSType: ^order$}}], "
      "StringProperty: {{}}, {}}}]",
      keys);
}

// Each customer has a rule, which puts its own heading on the body.
std::string router() {
  std::string rules;
  for (size_t rule = 0; rule < kCustomers; ++rule) {
    rules += fmt::format(
        "{{Name: r{0}, JMSPropertyGroup: [{{JMSType: ^order$, customer: ^c{0}$}}], "
        "FormatterArgument: [{{FieldName: body, Template: ['desk {0}: ##body##']}}]}}, ",
        rule);
  }
  return "type: action, Ruleset: [" + rules + "]";
}

std::vector<Workload> makeWorkloads() {
  const std::string byLine = select("EOTBytes: '0x0a', Offtail: 1");
  const std::string byWord = select("EOTBytes: '0x20', Offtail: 1");
  const std::string byElement = select("XPath: /order/item");
  const std::string byMember = select("JSONPath: '$.items[*]'");
  const std::string lateText =
      "property: body, conditions: [{type: regex, value: '.*=backorder.*', event: late}]";
  const std::string isLate = ", conditions: [{type: equals, value: backorder, event: late}]";
  const std::string prefixes =
      ", Namespaces: {s: 'http://schemas.xmlsoap.org/soap/envelope/', o: 'urn:example:orders', "
      "w: 'urn:example:stock'}";
  return {{"split", lines, byLine, lateText, "memchr", bareSplit},
          {"regex", bracketedText, select(R"(Pattern: '\[sku=\d+ [^\]]*\]')"), lateText, "RE2",
           bareRegex},
          {"xml", plainXml, byElement, "targetElement: /item/status" + isLate, "libxml2", bareXml},
          {"json", plainJson, byMember, "JSONPath: $.status" + isLate, "RapidJSON", bareJson},
          {.name = "router", .body = lines, .selection = router(), .largestSize = 100'000},
          {.name = "words",
           .body = prose,
           .selection = byWord,
           .largestSize = 1000,
           .countsWords = true},
          {"deep-xml", deepXml, select("XPath: '/s:Envelope/s:Body//o:item'" + prefixes),
           "targetElement: '/o:item/w:stock/w:state/w:status'" + prefixes + isLate},
          {.name = "attributes",
           .body = attributeXml,
           .selection = byElement,
           .condition = "targetElement: /item/@status" + isLate,
           .ignoresOrder = true},
          {"escaped-json", escapedJson, byMember, "JSONPath: $.status" + isLate},
          {.name = "properties",
           .body = lines,
           .selection = byLine,
           .condition = lateText,
           .properties = 50},
          {.name = "skewed",
           .body = skewedProse,
           .selection = byWord,
           .largestSize = 1000,
           .countsWords = true}};
}

}  // namespace

void Yield::require(const Yield& expected, std::string_view whose) const {
  if (*this == expected && messages > 0) return;
  throw std::runtime_error(fmt::format(
      "{}: the outputs disagree: {} of {} bytes with digest {:x}, against {} of {} with {:x}",
      whose, messages, bytes, digest, expected.messages, expected.bytes, expected.digest));
}

std::string Workload::topology(int workers, uint32_t threads) const {
  const std::string_view later = workers > 1 ? ", group: second" : "";
  return fmt::format(R"(
config: {{topology.workers: {0}, topology.worker.threads: {1}{2}}}
spouts: [{{id: in, type: samples, parallelism: {1}}}]
bolts:{3}
  - {{id: out, type: tally, parallelism: {4}{5}}}
streams:{6}
)",
                     workers, threads, workers > 1 ? ", topology.worker.groups: {second: 1}" : "",
                     bolts(threads, later), countsWords ? 2 : threads, later, streams());
}

std::string Workload::bolts(uint32_t parallelism, std::string_view later) const {
  std::string first =
      fmt::format("\n  - {{id: items, parallelism: {}, {}}}", parallelism, selection);
  if (condition.empty()) return first;
  return first + fmt::format(R"(
  - {{id: route, type: branch, parallelism: {0}{1}, {2}}}
  - {{id: alert, type: action, parallelism: {0}{1}, Ruleset: [{{
      Name: late, JMSPropertyGroup: [{{region: .}}],
      FormatterArgument: [{{FieldName: body, Template: ["late in ##region##: ##body##"]}}]}}]}})",
                             parallelism, later, condition);
}

std::string Workload::streams() const {
  if (condition.empty()) {
    return fmt::format(
        "\n  - {{from: in, to: items}}\n  - {{from: items, stream: done, to: out{}}}",
        countsWords ? ", grouping: {type: FIELDS, args: [body]}" : "");
  }
  return R"(
  - {from: in, to: items}
  - {from: items, stream: done, to: route}
  - {from: route, stream: default, to: out}
  - {from: route, stream: late, to: alert}
  - {from: alert, stream: done, to: out})";
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> kAll = makeWorkloads();
  return kAll;
}

size_t workloadCalled(std::string_view name) {
  return std::ranges::find(workloads(), name, &Workload::name) - workloads().begin();
}

}  // namespace millrace::bench
