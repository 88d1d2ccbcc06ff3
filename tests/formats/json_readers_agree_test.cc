// The scanner must find just what RapidJSON's reader does, and decline all that is malformed.

#include <gtest/gtest.h>

#include "formats/json/document.h"
#include "formats/json/json_path.h"
#include "formats/json/scanner.h"
#include "tests/support/selected.h"
#include "topology/base/text.h"

namespace millrace::test {
namespace {

using json::Document;
using json::Node;

constexpr unsigned kSeed = 20270104;
constexpr int kDocuments = 30000;

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string document() { return space() + (oneIn(40) ? value(9) : container(0)) + space(); }

  std::string damaged(std::string text) {
    const size_t at = random_() % text.size();
    switch (random_() % 5) {
      case 0: return text.substr(0, at) + pick({"", "}", "]"});
      case 1: return text.erase(at, 1);
      case 2: return text.insert(at, text.substr(random_() % text.size(), 1 + random_() % 8));
      default:
        return text.insert(at, pick({"\"",      "\\",
                                     ",",       ":",
                                     "{",       "}",
                                     "[",       "]",
                                     "0",       "-",
                                     "+",       ".",
                                     "e",       "e999",
                                     " ",       "\x01",
                                     "\x1F",    "\v",
                                     "\n",      "\\u12",
                                     "\\u-123", "\\ud83d",
                                     "\\ude42", "\\x",
                                     "E",       std::string_view("\0", 1)}));
    }
  }

  std::string keys() { return pick({"a", "b", "a.a", "a.b", "b.a.b"}); }
  bool oneIn(unsigned count) { return random_() % count == 0; }

 private:
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random_() % choices.size()]);
  }
  std::string space() { return oneIn(6) ? pick({" ", "\r\n", "\t", "\n    "}) : ""; }

  std::string string() {
    std::string text = "\"";
    for (size_t count = random_() % 5; count > 0; --count) {
      text += pick({"x", "some words", "fifteen letters", "é日🙂", "\x7F", "]}", "\\\"", "\\\\",
                    "\\/", "\\b\\f\\n\\r\\t", "\\u00e9", "\\u0000", "\\uFFFF", "\\ud83d\\uDE42"});
    }
    return text + "\"";
  }

  std::string value(int depth) {
    if (depth < 4 && oneIn(3)) return container(depth + 1);
    if (oneIn(2)) return string();
    if (oneIn(200)) return pick({"1e308", "1e309", "-1e-400"});
    if (oneIn(200)) return std::string(90 + random_() % 250, '9') + pick({"", "e99"});
    return pick({"0", "-0", "7", "-12.50", "9007199254740993", "1e5", "0.1E-07", "2e+99", "true",
                 "false", "null"});
  }

  std::string container(int depth) {
    const bool isObject = !oneIn(3);
    std::string text = (isObject ? "{" : "[") + space();
    for (size_t count = random_() % 5; count > 0; --count) {
      if (isObject) {
        text += (oneIn(60) ? "\"\\u0061\"" : pick({"\"a\"", "\"a\"", "\"b\"", "\"\"", "\"é\""})) +
                space() + ":" + space();
      }
      text += value(depth) + space() + (count > 1 ? "," + space() : "");
    }
    return text + (isObject ? "}" : "]");
  }

  std::mt19937 random_;
};

std::string listed(const Document& document, const Node& node) {
  std::string text = std::to_string(static_cast<int>(node.type)) + "/" +
                     std::to_string(node.memberCount) + "<" + std::string(document.text(node));
  for (const Node& member : node.members()) {
    if (node.type == json::Type::kObject) text += document.key(member);
    text += listed(document, member);
  }
  return text + ">";
}

TEST(JsonReaders, AgreeOnRandomDocuments) {
  Generator generate(kSeed);
  int scanned = 0;
  int malformed = 0;
  for (int round = 0; round < kDocuments; ++round) {
    std::string text = generate.document();
    if (generate.oneIn(2)) text = generate.damaged(text);
    if (!isUtf8(text)) continue;
    // A buffer of just this size, so that a sanitizer sees a read beyond it.
    const Message message(Bytes::copy(text));
    Document reference;
    const Result<> read = reference.parseWithRapidJson(text);
    malformed += !read;
    std::vector<Node> nodes;
    if (!json::scan(message.body(), nodes)) continue;
    ++scanned;
    ASSERT_TRUE(read) << text << ": " << read.error().message;
    const Document& fast = **Document::of(message);
    ASSERT_EQ(listed(fast, *fast.root()), listed(reference, *reference.root())) << text;
  }
  EXPECT_GT(scanned, kDocuments / 3);
  EXPECT_GT(malformed, kDocuments / 5);
}

TEST(JsonReaders, FindAtAGlanceWhatTheyFindInAnItemAlone) {
  Generator generate(kSeed);
  const JsonPath values = *JsonPath::parse("$..*");
  int glanced = 0;
  for (int round = 0; round < kDocuments / 5; ++round) {
    const Message source = textWith(generate.document());
    const JsonPath path = *JsonPath::parse((round % 2 == 0 ? "$." : "") + generate.keys());
    Selection items;
    if (!values.select(source, source, items)) continue;
    items.share(source.body());
    for (size_t i = 0; i < items.size(); ++i) {
      Message item;
      items.fill(item, i, BodyType::kText);
      const std::string_view plain = path.plainValue(item);
      if (plain.data() == nullptr) continue;
      ++glanced;
      std::string scratch;
      ASSERT_EQ(*path.value(Message(item.body()), scratch), plain)
          << path.text() << " in " << item.body().view();
    }
  }
  EXPECT_GT(glanced, 200);
}

}  // namespace
}  // namespace millrace::test
