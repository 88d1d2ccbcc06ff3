#include "spouts/file/line_reader.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/support/scratch_folder.h"
#include "topology/base/file_descriptor.h"

namespace millrace {
namespace {

using Step = LineReader::Step;

TEST(LineReader, KeepsEveryLineIntactAcrossItsBuffers) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  std::vector<std::string> lines;
  std::string content;
  for (int i = 0; i < 400; ++i) {
    lines.push_back(std::to_string(i) + std::string(random() % (i % 50 == 0 ? 300'000 : 900), 'x'));
    content += lines.back() + (i == 399 ? "" : i % 3 == 0 ? "\r\n" : "\n");
  }
  const test::ScratchFolder folder;
  const FileDescriptor file(::open(folder.write("lines", content).c_str(), O_RDONLY));
  LineReader reader(file.get(), 1 << 20);
  std::vector<Bytes> kept;
  for (Bytes line; reader.next(line) == Step::kLine;) kept.push_back(line);
  ASSERT_EQ(kept.size(), lines.size());
  for (size_t i = 0; i < lines.size(); ++i) ASSERT_TRUE(kept[i] == std::string_view(lines[i])) << i;
}

TEST(LineReader, WaitsForTheRestOfALineAndRefusesALongOne) {
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  const FileDescriptor from(ends[0]);
  const FileDescriptor to(ends[1]);
  LineReader reader(from.get(), 4);
  Bytes line;
  const auto after = [&](std::string_view text) {
    EXPECT_EQ(::write(to.get(), text.data(), text.size()), std::ssize(text));
    return reader.next(line);
  };
  EXPECT_EQ(after("ab"), Step::kWait);
  EXPECT_EQ(after("cd\r"), Step::kWait);
  EXPECT_EQ(after("\n"), Step::kLine);
  EXPECT_EQ(line.view(), "abcd");
  EXPECT_EQ(after("abcdefg"), Step::kTooLong);
}

}  // namespace
}  // namespace millrace
