// Each limit, through the program, under a cap on its memory and processor time.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "deploy/http/client.h"
#include "tests/support/process.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

Texts capped(Texts arguments) {
  // A sanitizer's shadow memory would be over any cap.
  const std::string caps = kIsSanitized ? "ulimit -t 100" : "ulimit -t 10; ulimit -d 400000";
  Texts command{"sh", "-c", caps + R"(; exec "$@")", "--"};
  std::ranges::copy(millraceCommand(std::move(arguments)), std::back_inserter(command));
  return command;
}

std::string nested(std::string_view opening, std::string_view closing, size_t depth) {
  return repeated(opening, depth) + "1" + repeated(closing, depth);
}

std::string withEntities(const std::string& declarations, const std::string& content) {
  return fmt::format("<!DOCTYPE a [{}]><a>{}</a>", declarations, content);
}

// With 0, 1, 2 and so on for the `{}` in `piece`.
std::string numbering(std::string_view piece, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += fmt::format(fmt::runtime(piece), number);
  return text;
}

// `large` is 100 KB, and `small` is only a reference to it.
std::string usingLargeEntity(const std::string& content) {
  return withEntities(
      fmt::format("<!ENTITY large '{}'><!ENTITY small '&large;'>", repeated("x", 100'000)),
      content);
}

// A file spout, a select with one rule, and a file sink.
class Limited : public testing::Test {
 protected:
  std::string definition(std::string_view config, std::string_view rule) const {
    return folder.write("limited.yaml", fmt::format(R"(
config: {{{}}}
spouts: [{{id: in, type: file, path: stdin, format: lines, deadLetter: dead}}]
bolts:
  - {{id: items, type: select, Ruleset: [{{Name: only, {}}}]}}
  - {{id: out, type: file, path: out, format: lines, sync: false}}
streams: [{{from: in, to: items}}, {{from: items, to: out}}])",
                                                    config, rule));
  }

  void run(std::string_view config, std::string_view rule, const std::string& body) const {
    folder.write("out", "");
    folder.write("dead", "");
    const Finished finished = Process(capped({"run", definition(config, rule)}), {body}).wait();
    EXPECT_EQ(finished.status, 0) << finished.err;
  }

  void expectDeadLetter(const std::string& body, std::string_view limit) const {
    const std::string letters = folder.read("dead");
    EXPECT_EQ(std::ranges::count(letters, '\n'), 1);
    EXPECT_TRUE(letters.find(limit) != letters.npos) << letters.substr(0, 1000);
    EXPECT_TRUE(letters.find(body) != letters.npos) << "the letter is not whole";
    EXPECT_EQ(folder.read("out").size(), 0);
  }

  void expectItems(ptrdiff_t count) const {
    EXPECT_EQ(folder.read("dead").substr(0, 1000), "");
    EXPECT_EQ(std::ranges::count(folder.read("out"), '\n'), count);
  }

  ScratchFolder folder;
};

TEST_F(Limited, AMessagePastOneIsDeadLetteredWithItsKeyAndPassesOnceThatIsRaised) {
  folder.write("stored.json", "[" + repeated(" ", 2000) + "1, 2]");
  const struct {
    std::string key;
    // Empty for the default.
    std::string lower;
    std::string wording;
    std::string higher;
    std::string rule;
    std::string body;
    ptrdiff_t items;
  } cases[] = {
      {"message.bytes", "1KB", "1KB", "1026", "EOTBytes: 0x3b", repeated("a;", 513), 513},
      {"file.bytes", "1KB", "1KB", "2KB", "StoreField: ./stored.json, JSONPath: '$[*]'", "x", 2},
      {"xml.depth", "", "1024 levels", "5000", "XPath: /a|/b", nested("<a>", "</a>", 5000), 1},
      {"xml.depth", "3", "3 levels", "4", "XPath: /a", nested("<a>", "</a>", 4), 1},
      {"json.depth", "", "1024 levels", "5000", "JSONPath: '$[?@ == $[0]]'", nested("[", "]", 5000),
       1},
      {"json.depth", "3", "3 levels", "4", "JSONPath: '$[0]'", nested("[", "]", 4), 1},
      {"xml.entity.bytes", "", "10MB", "20MB", "XPath: /a/b",
       usingLargeEntity(repeated("<b>&small;</b>", 150)), 150},
      {"xml.dtd.bytes", "", "128KB", "1MB", "XPath: /a",
       withEntities(numbering("<!ENTITY e{} ''>", 10'000), "x"), 1},
      {"xml.names", "1000", "1000 names", "3000", "XPath: /a|/b",
       "<a>" + numbering("<b{}/>", 2000) + "</a>", 1},
      {"items", "2", "2 items", "3", "EOTBytes: 0x3b", "a;b;c;", 3},
      {"items", "2", "2 items", "3", "Pattern: '[a-c]'", "a;b;c;", 3},
      {"items", "2", "2 items", "3", "XPath: /a/b", "<a><b/><b/><b/></a>", 3},
      {"items", "2", "2 items", "3", "JSONPath: '$[*]'", "[1, 2, 3]", 3},
      {"items.bytes", "1KB", "1KB", "1MB", "XPath: //a|//b", nested("<a>", "</a>", 100), 100},
      {"regex.bytes", "64KB", "64KB", "32MB", R"(JSONPath: '$[?match(@, "\\p{L}{1,99}.*")]')",
       "[1, \"ab\"]", 1},
  };
  for (const auto& [name, lower, wording, higher, rule, body, items] : cases) {
    const std::string key = "topology.max." + name;
    SCOPED_TRACE(fmt::format("{} with {}", key, rule));
    run(lower.empty() ? "" : fmt::format("{}: {}", key, lower), rule, body);
    // A letter escapes its body's quotes.
    expectDeadLetter(body.substr(0, body.find('"')),
                     fmt::format("the limit of {} ({})", wording, key));
    run(fmt::format("{}: {}", key, higher), rule, body);
    expectItems(items);
  }
}

TEST_F(Limited, WhatWouldTakeGigabytesIsRefusedUnderTheDefaults) {
  std::string tenfold = "<!ENTITY e0 ''>";
  for (int level = 1; level <= 12; ++level) {
    tenfold +=
        fmt::format("<!ENTITY e{} '{}'>", level, repeated(fmt::format("&e{};", level - 1), 10));
  }
  const auto defaulting = [](std::string_view attribute) {
    return fmt::format("<!ATTLIST b {} CDATA '{}'><!ENTITY e '<b/>'>", attribute,
                       repeated("x", 100'000));
  };
  for (const std::string& body :
       {usingLargeEntity(repeated("<b>&small;</b>", 100'000)),
        usingLargeEntity(repeated("<b c='&large;'/>", 100'000)), withEntities(tenfold, "&e12;"),
        withEntities(tenfold + "<!ATTLIST a b CDATA '&e12;'>", ""),
        withEntities(defaulting("c"), repeated("<b/>", 100'000)),
        withEntities(defaulting("xmlns:p"), repeated("<b/>", 100'000)),
        withEntities(defaulting("c"), repeated("&e;", 100'000))}) {
    SCOPED_TRACE(body.substr(0, 30) + "..." + body.substr(body.size() - 60));
    run("", "XPath: /a/b", body);
    expectDeadLetter(body, "(topology.max.xml.entity.bytes)");
  }
  for (const auto& [rule, body, key] :
       {std::tuple("XPath: /a", repeated("<a>", 3'000'000), "(topology.max.xml.depth)"),
        {"JSONPath: $", repeated("[", 10'000'000), "(topology.max.json.depth)"}}) {
    run("", rule, body);
    expectDeadLetter(body, key);
  }
}

TEST_F(Limited, WhatWouldTakeLibxml2MinutesIsRefusedUnderTheDefaults) {
  constexpr int kMany = 1'500'000;
  const std::string dtd = "(topology.max.xml.dtd.bytes)";
  const std::string names = "(topology.max.xml.names)";
  const std::string choices = "(n" + numbering("|n{}", kMany) + ")";
  const std::pair<std::string, std::string> cases[] = {
      {withEntities("<!ATTLIST a b " + choices + " #IMPLIED>", ""), dtd},
      {withEntities("<!ELEMENT a " + choices + ">", ""), dtd},
      {withEntities("<!ATTLIST a" + numbering(" n{} ID #IMPLIED", 7000) + ">", ""),
       "2048 attributes"},
      {withEntities(
           "<!ENTITY % p '<!--" + repeated("x", 50'000) + "-->'>" + repeated("%p;<!---->", 1000),
           ""),
       dtd},
      {"<a>" + numbering("<n{}/>", kMany) + "</a>", names},
      {"<a>" + numbering("<?n{}?>", kMany) + "</a>", names},
      {"<a><b></c>" + numbering("<n{}/>", kMany) + "</a>", "mismatch"}};
  for (const auto& [body, reason] : cases) {
    SCOPED_TRACE(body.substr(0, 50));
    run("", "XPath: /a|/b", body);
    expectDeadLetter(body, reason);
  }
}

TEST_F(Limited, AStreamedFileKeepsToTheLimitsOfLibxml2) {
  const std::string rule = "StoreField: ./stored.xml, XPath: /a/b";
  folder.write("stored.xml", withEntities(numbering("<!ENTITY e{} ''>", 100'000), "<b/>"));
  run("", rule, "x");
  expectDeadLetter("x", "(topology.max.xml.dtd.bytes)");
  folder.write("stored.xml", "<a><b/>" + numbering("<n{}/>", 300'000) + "</a>");
  run("", rule, "x");
  expectDeadLetter("x", "(topology.max.xml.names)");
}

TEST_F(Limited, ManyUsesOfAnEntityInOneTextTakeLinearTime) {
  run("", "XPath: /a/text()",
      withEntities("<!ENTITY d '1234'><!ENTITY e '&d;<![CDATA[5678]]>'>",
                   repeated("&e;", 500'000)));
  expectItems(1);
  EXPECT_EQ(folder.read("out").size(), 4'000'001);
}

TEST_F(Limited, ATupleTooLargeForAFrameIsDeadLetteredAndNotReplayed) {
  const std::string body = repeated("x", 2000) + ";";
  run("topology.workers: 3, topology.max.frame.bytes: 1KB", "EOTBytes: 0x3b", body);
  expectDeadLetter(body, "the limit of 1KB (topology.max.frame.bytes)");
  run("topology.workers: 3, topology.max.frame.bytes: 4KB", "EOTBytes: 0x3b", body);
  expectItems(1);
}

TEST_F(Limited, ARegexThatNeedsMoreMemoryIsRefusedAtLoad) {
  const std::string rule = R"(Pattern: '\w{1,99}-\w')";
  const Finished refused =
      Process(capped({"validate", definition("topology.max.regex.bytes: 1MB", rule)})).wait();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("the limit of 1MB (topology.max.regex.bytes)"));
  run("topology.max.regex.bytes: 8MB", rule, "a-b c-d");
  expectItems(2);
}

TEST_F(Limited, ARequestPastTheLimitIsRefusedWithItsKey) {
  const std::string large(100'000, 'x');
  for (const bool raised : {false, true}) {
    const int port = freePort();
    const std::string address = fmt::format("127.0.0.1:{}", port);
    const std::string file = folder.write(
        "served.yaml", fmt::format(R"(
config: {{{}}}
spouts: [{{id: in, type: shell, command: [sleep, 100]}}]
streams: [{{from: in, to: discard}}])",
                                   raised ? "topology.max.http.request.bytes: 1MB" : ""));
    const Process server(capped({"run", file, "--http", address}));
    ASSERT_TRUE(eventually([&] { return acceptsConnections(port); })) << server.err();
    const std::string url = "http://" + address + "/healthz";
    for (http::Call call : {http::Call{url, {"Filler: " + large}}, {url, {}, "POST", large}}) {
      call.timeout = std::chrono::minutes(1);
      const Result<http::Answer> answer = http::send(call);
      ASSERT_TRUE(answer) << answer.error().message;
      EXPECT_EQ(answer->status, raised ? 200 : 413);
      EXPECT_THAT(answer->body,
                  HasSubstr(raised ? "ok" : "the limit of 64KB (topology.max.http.request.bytes)"));
    }
  }
}

TEST_F(Limited, OneThatTheProgramCouldNotKeepIsRefusedAtLoad) {
  const Finished refused = runMillrace(
      {"validate", definition("topology.max.xml.depth: 5001, topology.max.items: 0", "XPath: /a")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("topology.max.xml.depth: must be from 1 to 5000 levels"),
                                 HasSubstr("topology.max.items: must be from 1 to")));
}

}  // namespace
}  // namespace millrace::test
