#include "formats/template.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "formats/file_roots.h"
#include "formats/interval.h"
#include "tests/support/scratch_folder.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Template, FillsHeadersPropertiesAndTheBodyInOnePass) {
  const Message message = *parseJsonLine(
      R"({"headers":{"JMSType":"t"},"properties":{"a":"##n##","n":7,"a b":"c","JMSOwn":"x"},)"
      R"("body":"text"})");
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"##JMSType##/##JMSPriority##/##JMSFamily##", "t/4/jms_text"},
      {"##a####n##", "##n##7"},
      {"[##absent####JMSOwn##]", "[]"},
      {"##body## ##a b##", "text c"},
      {"###n###", "#7#"},
      {"####", "####"},
      {"##n# and #n##", "##n# and #n##"},
      {"", ""},
  };
  for (const auto& [text, filled] : cases) EXPECT_EQ(Template(text).fill(message), filled) << text;
}

TEST(Template, EscapesValuesAndNotItsOwnText) {
  const Message message = *parseJsonLine(R"({"properties":{"v":"<a&\"b\"/ é>"}})");
  const Template text("<##v##>");
  EXPECT_EQ(text.fill(message, Escape::kXml), "<&lt;a&amp;&quot;b&quot;/ é&gt;>");
  EXPECT_EQ(text.fill(message, Escape::kJson), R"(<<a&\"b\"/ é>>)");
  EXPECT_EQ(text.fill(message, Escape::kUrl), "<%3Ca%26%22b%22%2F%20%C3%A9%3E>");
}

TEST(Interval, HoldsNumbersOfItsOwnKind) {
  const struct {
    std::string_view interval;
    std::string_view number;
    std::optional<bool> inside;
  } cases[] = {
      {"[10,20)", "10", true},       {"[10,20)", "20", false},
      {"(10,20]", "10", false},      {"(100,)", "101", true},
      {"(,5]", "-9", true},          {"[10,20)", "15.0", std::nullopt},
      {"[10.0,20)", "15.5", true},   {"[10.0,20)", "15", true},
      {"(,)", "many", std::nullopt}, {"(9007199254740992,)", "9007199254740993", true},
  };
  for (const auto& [interval, number, inside] : cases) {
    EXPECT_EQ(Interval::parse(interval)->contains(number), inside) << number << " in " << interval;
  }
  for (const std::string_view wrong : {"", "1,2", "[1,2", "[a,b]", "[2,1]", "[1,2,3]"}) {
    EXPECT_FALSE(Interval::parse(wrong)) << wrong;
  }
}

class FileRoots : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("in/a.txt", "");
    folder.write("inner/b.txt", "");
    fs::create_symlink("../inner", root + "/out");
    fs::create_symlink("a.txt", root + "/same");
    fs::create_symlink("../nothing", root + "/broken");
  }
  test::ScratchFolder folder;
  std::string top = fs::canonical(folder.path());
  std::string root = top + "/in";
};

TEST_F(FileRoots, AllowsOnlyWhatReallyLiesBeneath) {
  const std::vector<std::string> roots{root};
  for (const std::string& path : {root + "/a.txt", std::string("a.txt"), root + "/new/../same"}) {
    const Result<std::string> real = resolveBeneath(path, roots);
    ASSERT_TRUE(real) << real.error().message;
    EXPECT_EQ(*real, root + "/a.txt");
  }
  const std::pair<std::string, std::string_view> refused[] = {
      {"../inner/b.txt", "outside"},   {top + "/inner/b.txt", "outside"},
      {"out/b.txt", "outside"},        {"new/../out/b.txt", "outside"},
      {"broken", "symbolic link"},     {"", "empty"},
      {std::string("a\0b", 3), "NUL"}, {std::string(5000, 'a'), "too long"},
  };
  for (const auto& [path, why] : refused) {
    const Result<std::string> real = resolveBeneath(path, roots);
    ASSERT_FALSE(real) << path;
    EXPECT_THAT(real.error().message, HasSubstr(why));
  }
  EXPECT_THAT(resolveBeneath("a.txt", {}).error().message, HasSubstr("fileRoots"));
}

TEST_F(FileRoots, ATemplateIsConfinedToItsFixedFolder) {
  const Place place{std::make_shared<SourceFile>(SourceFile{top + "/topology.yaml"})};
  const auto resolve = [&](std::string_view written, std::string_view name,
                           const std::vector<std::string>& roots = {}) {
    Message message;
    message.setProperty(Bytes::literal("name"), Value::string(name));
    const Result<std::string> path = PathTemplate(written, place).resolve(message, roots);
    return path ? *path : "refused";
  };
  EXPECT_EQ(resolve("in/##name##.log", "eu/today"), root + "/eu/today.log");
  EXPECT_EQ(resolve("in/##name##.log", "../inner/b"), "refused");
  EXPECT_EQ(resolve("in/##name##.log", "../inner/b", {top}), top + "/inner/b.log");
  EXPECT_EQ(resolve("##name##", root + "/a.txt"), "refused");
  EXPECT_EQ(resolve("##name##", root + "/a.txt", {root}), root + "/a.txt");
  EXPECT_EQ(resolve("inner/b.txt", ""), top + "/inner/b.txt");
}

}  // namespace
}  // namespace millrace
