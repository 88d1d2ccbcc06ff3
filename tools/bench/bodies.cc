#include "tools/bench/bodies.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace millrace::bench {
namespace {

using Random = std::mt19937_64;

constexpr size_t kUsualItemSize = 100;
// A body has room from the start, since growing it would count in the peak memory.
constexpr size_t kSpareRoom = 1024;

std::string plainNote(size_t size, Random& random) {
  std::string note(size, ' ');
  for (size_t at = 0; at < note.size(); ++at) {
    if (at % 7 != 5) note[at] = static_cast<char>('a' + random() % 26);
  }
  return note;
}

std::string escapedNote(size_t size, Random& random) {
  constexpr std::array kPieces{R"(\"rush\")", R"(C:\\in)", R"(\r\n)",   R"(caf\u00e9)",    "Zürich",
                               "東京都",      "Москва",    R"(a\/b\t)", R"(\ud83d\udce6)", "🚚"};
  std::string note;
  while (note.size() < size) note.append(kPieces.at(random() % kPieces.size())).append(" ");
  return note;
}

struct List {
  std::string_view start;
  // A format that takes a number, a status and a note.
  std::string_view item;
  std::string_view between;
  std::string_view end;
  size_t itemSize = kUsualItemSize;
  std::string (*note)(size_t size, Random& random) = plainNote;

  std::string make(size_t size, uint64_t seed) const {
    Random random(seed);
    std::string body(start);
    body.reserve(size + size / 8 + kSpareRoom);
    for (size_t count = 0; count < std::max<size_t>(size / itemSize, 1); ++count) {
      const std::string words = note(itemSize - 16 - item.size() + random() % 17, random);
      if (count > 0) body += between;
      body += fmt::format(fmt::runtime(item), 100'000 + random() % 900'000,
                          random() % 10 == 0 ? "backorder" : "ready", words);
    }
    body += end;
    return body;
  }
};

std::string words(size_t size, uint64_t seed, uint32_t (*nextRank)(Random& random)) {
  Random random(seed);
  std::string body;
  body.reserve(size + kSpareRoom);
  while (body.size() < size) {
    const uint32_t rank = nextRank(random);
    std::minstd_rand letters(rank);
    for (uint32_t left = 3 + rank % 7; left > 0; --left) {
      body += static_cast<char>('a' + letters() % 26);
    }
    body += ' ';
  }
  return body;
}

}  // namespace

size_t itemCount(size_t size) {
  return std::max<size_t>(size / kUsualItemSize, 1);
}

std::string lines(size_t size, uint64_t seed) {
  return List{"", "sku={} status={} note={}\n"}.make(size, seed);
}

std::string bracketedText(size_t size, uint64_t seed) {
  return List{"", "[sku={} status={} note={}]", " "}.make(size, seed);
}

std::string plainXml(size_t size, uint64_t seed) {
  constexpr List kList{"<order>", "<item><sku>{}</sku><status>{}</status><note>{}</note></item>",
                       "", "</order>"};
  return kList.make(size, seed);
}

std::string plainJson(size_t size, uint64_t seed) {
  constexpr List kList{R"({"items":[)", R"({{"sku":{},"status":"{}","note":"{}"}})", ",", "]}"};
  return kList.make(size, seed);
}

std::string deepXml(size_t size, uint64_t seed) {
  constexpr List kList{R"(<?xml version="1.0" encoding="UTF-8"?>
<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:o="urn:example:orders">
 <s:Body><o:batch><o:region><o:site><o:account><o:order><o:lines>)",
                       R"(
  <o:item>
   <o:product><o:sku>{}</o:sku></o:product>
   <w:stock xmlns:w="urn:example:stock"><w:state><w:status>{}</w:status></w:state></w:stock>
   <o:note>{}</o:note>
  </o:item>)",
                       "", R"(
 </o:lines></o:order></o:account></o:site></o:region></o:batch></s:Body>
</s:Envelope>)",
                       250};
  return kList.make(size, seed);
}

std::string attributeXml(size_t size, uint64_t seed) {
  constexpr List kList{R"(<order version="2" channel="web">)",
                       R"(<item sku="{}" qty="3" unit="box" price="19.90" currency="EUR" )"
                       R"(maker="B&amp;Q" tax="0.2" origin="DE" status="{}" bin="A-17" )"
                       R"(gift="false" note="{}"/>)",
                       "", "</order>", 190};
  return kList.make(size, seed);
}

std::string escapedJson(size_t size, uint64_t seed) {
  constexpr List kList{
      "{\n  \"société\": \"M\\u00fcller \\u0026 S\\u00f6hne\",\n  \"items\": [\n    ",
      R"({{"sku": {}, "größe": 1.5e2, "status": "{}", "note": "{}"}})",
      ",\n    ",
      "\n  ]\n}",
      140,
      escapedNote};
  return kList.make(size, seed);
}

std::string prose(size_t size, uint64_t seed) {
  return words(size, seed, [](Random& random) {
    return static_cast<uint32_t>(std::pow(10'000, static_cast<double>(random() % 1'000'000) / 1e6));
  });
}

std::string skewedProse(size_t size, uint64_t seed) {
  return words(size, seed, [](Random& random) {
    return static_cast<uint32_t>(random() % 5 > 0 ? 3 : 1 + random() % 1'000'000);
  });
}

}  // namespace millrace::bench
