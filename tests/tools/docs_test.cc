#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "tests/support/process.h"
#include "topology/config/document.h"

namespace millrace::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> pages() {
  std::vector<std::string> all{projectFile("README.md")};
  for (const fs::directory_entry& entry : fs::directory_iterator(projectFile("docs"))) {
    if (entry.path().extension() == ".md") all.push_back(entry.path());
  }
  return all;
}

std::string textOf(const std::string& path) {
  return Document::read(path)->text;
}

// Each part of `text` that lies between the two marks.
std::vector<std::string> between(const std::string& text, const std::string& start,
                                 const std::string& end) {
  std::vector<std::string> parts;
  for (size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
    at += start.size();
    parts.push_back(text.substr(at, text.find(end, at) - at));
  }
  return parts;
}

TEST(Docs, KeyTablesAreCurrentAndCoverEveryComponent) {
  const ScratchFolder folder;
  std::string everything;
  for (const std::string& page : pages()) {
    everything += textOf(page);
    EXPECT_EQ(
        runMillrace({"components", "--update-page", folder.write("page.md", textOf(page))}).status,
        0);
    EXPECT_TRUE(folder.read("page.md") == textOf(page))
        << page << ": run tools/scripts/update-docs.sh";
  }
  std::istringstream listing(runMillrace({"components"}).out);
  int components = 0;
  for (std::string kind, type, rest; listing >> kind >> type && std::getline(listing, rest);) {
    if (kind != "spout" && kind != "bolt") continue;
    ++components;
    EXPECT_TRUE(everything.find("<!-- keys: " + kind.append(" ").append(type) + " -->") !=
                std::string::npos)
        << kind;
  }
  EXPECT_GT(components, 5);
}

TEST(Docs, EveryDefinitionShownIsValid) {
  const ScratchFolder folder;
  fs::copy(projectFile("examples/orders"), folder.path());
  int checked = 0;
  for (const std::string& page : pages()) {
    for (const std::string& block : between(textOf(page), "```yaml", "```")) {
      if (block.find("\nspouts:") == std::string::npos &&
          block.find("\ntype:") == std::string::npos)
        continue;
      Process::Options options;
      for (const std::string& variable : between(block, "${", "}"))
        options.environment.push_back(variable + "=example");
      const Finished validated =
          runMillrace({"validate", folder.write("shown.yaml", block)}, options);
      EXPECT_EQ(validated.status, 0) << page << "\n" << validated.err;
      ++checked;
    }
  }
  EXPECT_GT(checked, 10);
}

TEST(Docs, EveryLinkLeadsToAFileAndTheReadmeListsEveryPage) {
  const std::string readme = textOf(projectFile("README.md"));
  for (const fs::path page : pages()) {
    if (page.filename() != "README.md") {
      EXPECT_TRUE(readme.find("(docs/" + page.filename().string()) != std::string::npos) << page;
    }
    for (const std::string& link : between(textOf(page), "](", ")")) {
      const fs::path target = link.substr(0, link.find('#'));
      if (link.starts_with("http") || !target.has_extension() ||
          link.find(' ') != std::string::npos)
        continue;
      EXPECT_TRUE(fs::exists(page.parent_path() / target)) << page << ": " << link;
    }
  }
}

}  // namespace
}  // namespace millrace::test
