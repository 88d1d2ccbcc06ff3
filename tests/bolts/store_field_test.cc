#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "bolts/select/split.h"
#include "bolts/select/stored_file.h"
#include "tests/support/bolt_harness.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class StoreFieldTest : public testing::Test {
 protected:
  FeedResult feed(std::string_view keys, const std::string& path) {
    BoltHarness bolt("type: select\nRuleset: [{Name: only, CountField: n, StringProperty: [n], " +
                         std::string(keys) + "}]",
                     {folder_.path("root")});
    return bolt.feed(textWith("unused", {{"file", path}}));
  }

  std::string problemOf(std::string_view keys, const std::string& path) {
    const FeedResult result = feed(keys, path);
    EXPECT_THAT(result.streams(), ElementsAre("failure"));
    return result.outputs.at(0).message.headers().failure.str();
  }

  static std::string countOf(const Message& message) {
    const Value* count = message.property("n");
    return count ? count->asBytes().str() : "none";
  }

  // More than can be read whole, with characters that straddle the pieces.
  static Texts manyTexts() {
    Texts texts;
    for (int i = 0; i < 5000; ++i) texts.push_back(std::to_string(i) + repeated("日本", 50));
    return texts;
  }

  static std::string joined(const Texts& texts, std::string_view before, std::string_view after) {
    std::string all;
    for (const std::string& text : texts) all.append(before).append(text).append(after);
    EXPECT_GT(all.size(), StoredFile::kMostUnstreamedBytes);
    return all;
  }

  ScratchFolder folder_;
};

TEST_F(StoreFieldTest, ReadsTheFileThatAPropertyOrTheDefinitionNames) {
  const std::string inRoot = folder_.write("root/a.txt", "\xEF\xBB\xBFone two");
  const std::string elsewhere = folder_.write("own/b.txt", "three");
  EXPECT_THAT(feed(R"(StoreField: file, Pattern: '\S+')", inRoot).bodies("done"),
              ElementsAre("one", "two"));
  EXPECT_THAT(feed("StoreField: file", "a.txt").bodies("done"), ElementsAre("one two"));
  EXPECT_THAT(feed("StoreField: " + elsewhere, "").bodies("done"), ElementsAre("three"));
  EXPECT_THAT(feed("StoreField: '" + folder_.path("own/##file##.txt'"), "b").bodies("done"),
              ElementsAre("three"));
  EXPECT_THAT(feed("StoreField: file", folder_.write("root/empty", "")).streams(),
              ElementsAre("bypass"));
  EXPECT_TRUE(std::filesystem::exists(inRoot));
}

TEST_F(StoreFieldTest, FailsAMessageWhoseFileItMayNotOrCannotRead) {
  const std::string outside = folder_.write("outside.txt", "x");
  std::filesystem::resize_file(folder_.write("root/huge", ""), most(LimitKey::kFileBytes) + 1);
  std::filesystem::create_symlink(outside, folder_.path("root/link"));
  ASSERT_EQ(::mkfifo(folder_.path("root/fifo").c_str(), 0600), 0);
  const std::pair<std::string, std::string_view> cases[] = {
      {outside, "lies outside"},
      {"../outside.txt", "lies outside"},
      {"link", "lies outside"},
      {"absent", "No such file"},
      {"fifo", "not a regular file"},
      {".", "not a regular file"},
      {"huge", "limit of 256MB (topology.max.file.bytes)"}};
  for (const auto& [path, problem] : cases) {
    EXPECT_THAT(problemOf("StoreField: file, JSONPath: a", path), HasSubstr(problem)) << path;
  }
  EXPECT_THAT(problemOf("StoreField: other", ""), HasSubstr("no property \"other\""));
}

TEST_F(StoreFieldTest, StreamsALargeFile) {
  const Texts texts = manyTexts();
  const std::string lines = folder_.write("root/lines", joined(texts, "", "\r\n"));
  const std::string xml = folder_.write("root/xml", "<r>" + joined(texts, "<i>", "</i>") + "</r>");
  for (const std::string mode : {"0", "1"}) {
    const FeedResult split =
        feed("StoreField: file, EOTBytes: 0x0d0a, Offtail: 2, XAMode: " + mode, lines);
    EXPECT_TRUE(split.bodies("done") == texts);
    EXPECT_EQ(countOf(split.outputs.front().message), "none");
    EXPECT_EQ(split.outputs.back().stream, "bypass");
    EXPECT_EQ(countOf(split.outputs.back().message), "5000");
  }
  for (const std::string path : {"/r/i/text()", "/r/i[. != 0]/text()", "/r/i[last() > 1]/text()"}) {
    const FeedResult records = feed("StoreField: file, XPath: '" + path + "'", xml);
    EXPECT_TRUE(records.bodies("done") == texts) << path;
    EXPECT_EQ(countOf(records.outputs.front().message), "5000") << path;
  }
  const FeedResult none = feed("StoreField: file, XPath: /r/absent", xml);
  ASSERT_THAT(none.streams(), ElementsAre("bypass"));
  EXPECT_EQ(countOf(none.outputs[0].message), "0");
}

TEST_F(StoreFieldTest, GivesNoItemsFromALargeFileThatIsWrongAtItsEnd) {
  const std::string lines = joined(manyTexts(), "<i>", "</i>\n");
  EXPECT_THAT(problemOf("StoreField: file, XPath: /r/i", folder_.write("root/a", "<r>" + lines)),
              HasSubstr("line 5000"));
  EXPECT_THAT(
      problemOf("StoreField: file, EOTBytes: 0x0a", folder_.write("root/b", lines + "\xFF")),
      HasSubstr("item 5001 is not UTF-8"));
}

TEST_F(StoreFieldTest, StreamsNoRecordOverMaxMsgLength) {
  const std::string record = "<r>" + joined(manyTexts(), "<i>", "</i>") + "</r>";
  const std::string path = folder_.write("root/a", record);
  const std::string keys = "StoreField: file, MaxMsgLength: 100KB, ";
  EXPECT_THAT(problemOf(keys + "EOTBytes: 0x00", path), HasSubstr("limit of 102400 bytes"));
  EXPECT_TRUE(feed(keys + "XPath: /r", path).bodies("done") == Texts{record});
  std::filesystem::resize_file(path, most(LimitKey::kFileBytes) + 1);
  EXPECT_THAT(problemOf(keys + "XPath: /r", path), HasSubstr("limit of 102400 bytes"));
}

TEST_F(StoreFieldTest, NoticesAFileThatChangesBetweenItsPasses) {
  const std::string lines = joined(manyTexts(), "", "\n");
  const std::unique_ptr<Selector> split = makeSplitSelector({.end = {"\n"}});
  for (const std::string& later : {lines.substr(0, 1000), std::string(lines.size(), 'x')}) {
    StoredFile file(folder_.write("lines", lines), true);
    file.step();
    file.startPasses(*split->stream({}), *split->stream({}));
    while (file.stage() == StoredFile::Stage::kCounting) file.step();
    folder_.write("lines", later);
    while (file.stage() == StoredFile::Stage::kGiving) file.step();
    EXPECT_THAT(file.problem(), HasSubstr("changed"));
  }
}

}  // namespace
}  // namespace millrace::test
