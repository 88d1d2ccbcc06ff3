// The outline, libxml2's tree and the record stream must give the same items, and find the same
// documents malformed.

#include <gmock/gmock.h>

#include "formats/xml/outline.h"
#include "formats/xml/xpath.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

constexpr unsigned kSeed = 20270104;
constexpr int kDocuments = 12000;

class Generator {
 public:
  explicit Generator(unsigned seed) : random(seed) {}

  std::string document() {
    // Most documents stay with what the outline reads by itself.
    rare_ = oneIn(6);
    std::string text =
        pick({"", "", "", "\xEF\xBB\xBF", "<?xml version=\"1.0\"?>\r\n",
              "<?xml version='1.0' encoding='UTF-8' standalone='no' ?>", "<!-- first -->\n"});
    if (rare_ && oneIn(3)) text += "<!DOCTYPE a [<!ENTITY e 'v'><!ATTLIST b y CDATA 'd'>]>";
    return text + element(0) + pick({"", "", "\n", "\r\n<!-- last -->\r\n"});
  }

  std::string damaged(std::string text) {
    const size_t at = random() % text.size();
    switch (random() % 4) {
      case 0: return text.substr(0, at + 1);
      case 1: return text.erase(at, 1);
      case 2: return text.insert(at, text.substr(random() % text.size(), 1 + random() % 8));
      default:
        return text.insert(
            at,
            pick(
                {"<",    ">",        "&",    "\"",     "'",    "]]>",  "--",
                 "/",    " ",        ":",    "\x01",   "\xFF", "\xC3", "\xEF\xBF\xBE",
                 "&#0;", "&#xD800;", "&no;", " x='3'", "<a/>", "=",    std::string_view("\0", 1)}));
    }
  }

  std::string path() {
    std::string text;
    for (size_t steps = 1 + random() % 3; steps > 0; --steps) {
      text += pick({"/", "//", "//"}) + pick({"a", "a", "b", "b", "*", "*", "p:a", "p:*"});
      if (oneIn(12)) text += pick({"[1]", "[2]"});
      if (oneIn(8)) text += pick({"[@x]", "[b]", "[@p:x]", "[text()]"});
      if (oneIn(6))
        text += "[" + pick({"@x", "a", "text()", "."}) +
                pick({"='1'", "!='1'", "=1", "!=1", ">1", ">=1.0", "<11", "<=.5"}) + "]";
    }
    return text + pick({"", "", "", "", "/text()", "//text()", "/@x", "//@*", "/@p:x"});
  }

  // One with the steps that are evaluated in stages.
  std::string roamingPath() {
    std::string text = pick({"//a", "//*", "/*/*", "//@x", "//text()", "(//b)[1]"});
    for (size_t steps = random() % 3; steps > 0; --steps) {
      text += pick({"/..", "//b", "//text()", "/ancestor::*[1]", "/following-sibling::a", "/@*",
                    "/preceding::b[last()]", "/a[1]", "/self::a", "//comment()"});
    }
    return oneIn(3) ? text + " | " + roamingPath() : text;
  }

  bool oneIn(unsigned count) { return random() % count == 0; }

  std::mt19937 random;

 private:
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random() % choices.size()]);
  }

  std::string characters() {
    return pick({"1",      "1",      "1",      "two",    " ",     "\n  ", "\r\n",
                 "\r",     "\t",     "é日🙂",  "&amp;",  "&lt;",  ">",    "&gt;",
                 "&quot;", "&apos;", "&#233;", "&#x0D;", "&#10;", "p:T",  "]]"});
  }

  std::string attribute(std::string_view name, const std::string& value) {
    const std::string quote = pick({"\"", "\"", "\"", "'"});
    return pick({" ", " ", " ", " ", "\r\n\t"}) + std::string(name) +
           pick({"=", "=", "=", "=", " = "}) + quote + value + quote;
  }

  std::string attributes(int depth) {
    std::string text;
    if (oneIn(8)) text += attribute("xmlns", pick({"urn:p", "urn:d", ""}));
    if (oneIn(6)) text += attribute("y", characters() + characters());
    if (oneIn(3)) text += attribute("x", characters());
    if (oneIn(12)) text += attribute(pick({"p:x", "q:z", "xml:lang"}), characters());
    if (depth == 0 ? !rare_ : oneIn(12)) text += attribute("xmlns:p", pick({"urn:p", "urn:other"}));
    if (depth == 0) text += attribute("xmlns:q", "urn:p");
    return text + pick({"", "", "", "", " "});
  }

  std::string element(int depth) {
    const std::string name =
        rare_ && oneIn(9) ? "é" : pick({"a", "a", "a", "b", "b", "p:a", "q:a"});
    std::string text = "<" + name + attributes(depth);
    if (depth > 0 && oneIn(6)) return text + "/>";
    text += ">";
    for (size_t count = depth == 0 ? 3 : random() % 4; count > 0; --count) {
      if (depth < 4 && oneIn(2)) {
        text += element(depth + 1);
      } else if (oneIn(5)) {
        text += rare_ ? pick({"<?do it?>", "<![CDATA[]]>", "&e;", "<!--\r\n-->"})
                      : pick({"<!-- <a/> -->", "<![CDATA[<&]\r\n]]>", "<![CDATA[1]]>", "\"", "'"});
      } else {
        text += characters();
      }
    }
    return text + "</" + name + pick({">", ">", ">", ">", " >"});
  }

  bool rare_ = false;
};

XPath compiled(const std::string& path) {
  return *XPath::compile(path, {{{"p", "urn:p"}}});
}

std::string valueOf(const XPath& path, const Message& message) {
  std::string scratch;
  const auto value = path.value(message, scratch);
  return !value ? "error" : *value ? "=" + std::string(**value) : "absent";
}

TEST(XmlReaders, AgreeOnRandomDocumentsAndPaths) {
  Generator generate(kSeed);
  int outlined = 0;
  int withItems = 0;
  int malformed = 0;
  for (int round = 0; round < kDocuments && !HasFailure(); ++round) {
    std::string text = generate.document();
    if (generate.oneIn(3)) text = generate.damaged(text);
    const std::string written = generate.path();
    SCOPED_TRACE(testing::Message() << "round " << round << ": " << written << " in " << text);
    const auto message = [&] { return Message(Bytes::copy(text), BodyType::kBytes); };
    const XPath simple = compiled(written);
    const XPath general = compiled("(" + written + ")");
    const bool hasPosition =
        written.find("[1]") != std::string::npos || written.find("[2]") != std::string::npos;
    ASSERT_EQ(simple.canStream(), !hasPosition);
    ASSERT_FALSE(general.canStream());

    const Texts expected = selected(general, message());
    EXPECT_EQ(selected(simple, message()), expected);
    EXPECT_EQ(valueOf(simple, message()), valueOf(general, message()));
    // Outside the root, libxml2 refuses a comment that opens so and straddles two pieces.
    if (!hasPosition && text.find("<!-->") == std::string::npos) {
      const Texts inPieces = streamed(**simple.stream({}, SIZE_MAX), text, generate.random);
      EXPECT_TRUE(isError(expected) ? isError(inPieces) : inPieces == expected)
          << testing::PrintToString(inPieces) << " is not " << testing::PrintToString(expected);
    }
    outlined += xml::Outline().scan(text, xml::Encoding::kAsDeclared);
    malformed += isError(expected);
    withItems += !expected.empty() && !isError(expected);
  }
  EXPECT_GT(outlined, kDocuments / 2);
  EXPECT_GT(withItems, kDocuments / 10);
  EXPECT_GT(malformed, kDocuments / 10);
}

TEST(XmlReaders, FindInStagesWhatLibxml2FindsAtOnce) {
  Generator generate(kSeed);
  int withSeveral = 0;
  for (int round = 0; round < kDocuments / 4 && !HasFailure(); ++round) {
    const Message message = textWith(generate.document());
    const std::string path = generate.roamingPath();
    const XPath staged = compiled(path);
    const XPath atOnce = compiled("(" + path + ")");
    const Texts items = selected(staged, message);
    EXPECT_EQ(items, selected(atOnce, message)) << path << " in " << message.body().view();
    withSeveral += items.size() > 1;
  }
  EXPECT_GT(withSeveral, kDocuments / 20);
}

TEST(XmlReaders, FindTheSameInAnItemWhetherOrNotItHasItsSourcesParse) {
  Generator generate(kSeed);
  int found = 0;
  int glanced = 0;
  const XPath elements = compiled("//*");
  const std::array plainPaths{compiled("/a"),    compiled("/*/b"),        compiled("/a/*/p:a"),
                              compiled("/b/@x"), compiled("/*/a/text()"), compiled("/*/@*")};
  for (int round = 0; round < kDocuments / 4 && !HasFailure(); ++round) {
    const Message source = textWith(generate.document());
    const XPath path = compiled(generate.path());
    Selection items;
    if (!elements.select(source, source, items)) continue;
    items.share(source.body());
    for (size_t i = 0; i < items.size(); ++i) {
      Message item;
      items.fill(item, i, BodyType::kText);
      const bool shares = item.parsed<ParsedPart>() != nullptr;
      const std::string value = valueOf(path, item);
      EXPECT_EQ(value, valueOf(path, Message(item.body())))
          << path.text() << " in " << item.body().view();
      found += shares && value.starts_with('=');
      for (const XPath& names : plainPaths) {
        const std::string_view plain = names.plainValue(item);
        if (plain.data() == nullptr) continue;
        ++glanced;
        EXPECT_EQ("=" + std::string(plain), valueOf(names, Message(item.body())))
            << names.text() << " in " << item.body().view();
      }
    }
  }
  EXPECT_GT(found, kDocuments / 10);
  EXPECT_GT(glanced, kDocuments / 20);
}

}  // namespace
}  // namespace millrace::test
