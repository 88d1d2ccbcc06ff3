#include "tools/bench/workloads.h"

#include <fmt/core.h>

#include <random>

#include "tools/bench/bare_libraries.h"

namespace millrace::bench {
namespace {

constexpr size_t kItemSize = 100;

// `item` is a format that takes a number, a status and some words. One item in ten is late.
auto bodyOf(std::string_view start, std::string_view item, std::string_view between,
            std::string_view end) {
  return [=](size_t size, uint64_t seed) {
    std::mt19937_64 random(seed);
    std::string body(start);
    for (size_t count = 0; count < itemCount(size); ++count) {
      std::string words(kItemSize - 16 - item.size() + random() % 17, ' ');
      for (size_t at = 0; at < words.size(); ++at) {
        if (at % 7 != 5) words[at] = static_cast<char>('a' + random() % 26);
      }
      if (count > 0) body += between;
      body += fmt::format(fmt::runtime(item), 100'000 + random() % 900'000,
                          random() % 10 == 0 ? "backorder" : "ready", words);
    }
    return body.append(end);
  };
}

}  // namespace

size_t itemCount(size_t size) {
  return std::max<size_t>(size / kItemSize, 1);
}

std::string Workload::bolts(uint32_t parallelism) const {
  return fmt::format(R"(
  - id: items
    type: select
    parallelism: {0}
    Ruleset: [{{Name: order, JMSPropertyGroup: [{{JMSType: ^order$}}], StringProperty: {{}}, {1}}}]
  - {{id: route, type: branch, parallelism: {0}, {2}}}
  - id: alert
    type: action
    parallelism: {0}
    Ruleset:
      - Name: late
        JMSPropertyGroup: [{{region: .}}]
        FormatterArgument: [{{FieldName: body, Template: ["late in ##region##: ##body##"]}}]
)",
                     parallelism, selection, condition);
}

std::string Workload::streams() {
  return R"(
  - {from: in, to: items}
  - {from: items, stream: done, to: route}
  - {from: route, stream: default, to: out}
  - {from: route, stream: late, to: alert}
  - {from: alert, stream: done, to: out}
)";
}

const std::vector<Workload>& workloads() {
  const std::string textCondition =
      "property: body, conditions: [{type: regex, value: '.*=backorder.*', event: late}]";
  const std::string equalsLate = ", conditions: [{type: equals, value: backorder, event: late}]";
  static const std::vector<Workload> kAll{
      {"split", bodyOf("", "sku={} status={} note={}\n", "", ""), "EOTBytes: '0x0a', Offtail: 1",
       textCondition, "memchr", bareSplit},
      {"regex", bodyOf("", "[sku={} status={} note={}]", " ", ""),
       R"(Pattern: '\[sku=\d+ [^\]]*\]')", textCondition, "RE2", bareRegex},
      {"xml",
       bodyOf("<order>", "<item><sku>{}</sku><status>{}</status><note>{}</note></item>", "",
              "</order>"),
       "XPath: /order/item", "targetElement: /item/status" + equalsLate, "libxml2", bareXml},
      {"json", bodyOf(R"({"items":[)", R"({{"sku":{},"status":"{}","note":"{}"}})", ",", "]}"),
       "JSONPath: '$.items[*]'", "JSONPath: $.status" + equalsLate, "RapidJSON", bareJson}};
  return kAll;
}

}  // namespace millrace::bench
