#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "deploy/cluster/stored_form.h"
#include "deploy/control/changes.h"
#include "deploy/node/shipped_folder.h"
#include "tests/support/process.h"
#include "topology/config/document.h"
#include "topology/config/run_time_files.h"

namespace millrace::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Shipping : public testing::Test {
 protected:
  Shipping() {
    for (const char* name : {"ca.pem", "app.key", "password", "split.py", "out.log", "lib/a.txt",
                             "lib/__pycache__/a.pyc", "own/host.pem", "own/host.py"}) {
      folder_.write(std::string("app/") + name, std::string("the text of ") + name);
    }
    fs::permissions(folder_.write("app/bin/run", "#!/bin/sh\n"), fs::perms::owner_all);
  }

  std::optional<Bundle> pack(const std::string& listed = "lib") {
    problems_ = {};
    std::optional<Bundle> bundle = Bundle::pack(folder_.write("app/t.yaml", "ship: " + listed + R"(
spouts:
  - {id: in, type: jms, url: "amqps://localhost", queue: q, user: u, passwordFile: password,
     tls: {ca: ca.pem, key: app.key, certificate: )" + path("own/host.pem") + R"(}}
bolts:
  - {id: a, type: shell, command: [python3, split.py, out.log, )" + path("own/host.py") +
                                                                                R"(]}
  - id: b
    type: action
    Ruleset: [{Name: r, ClassName: command, ActionArgument: {Command: [./run], Directory: bin}}]
streams: [{from: in, to: a}, {from: a, to: b}, {from: b, to: discard}])"),
                                                problems_);
    if (bundle) bundle->makeFirstRevision(1, 1);
    return bundle;
  }
  Bundle arrived() {
    const Bundle packed = pack().value();
    return *Bundle::unpack(packed.record, packed.secrets);
  }

  std::string path(const std::string& name) const { return folder_.path("app/" + name); }
  Place place() const { return {std::make_shared<SourceFile>(SourceFile{path("t.yaml")})}; }
  std::string workingFolder() const { return locateWorkingFolder(place(), "", {}); }
  static std::string textOf(const std::string& file) { return Document::read(file)->text; }

  ScratchFolder folder_;
  Problems problems_;
};

TEST_F(Shipping, TakesCredentialsScriptsAndListedFilesWithTheSecrets) {
  const std::optional<Bundle> bundle = pack();
  ASSERT_EQ(problems_.describe(), "");
  std::vector<std::string> names;
  for (const auto& [file, content] : bundle.value().secrets.files())
    names.push_back(file.substr(path("").size()));
  EXPECT_THAT(names, UnorderedElementsAre("ca.pem", "app.key", "password", "split.py", "bin/run",
                                          "lib/a.txt"));
  EXPECT_EQ(bundle.value().record.files().size(), 1);
}

TEST_F(Shipping, SaysWhatItCannotTake) {
  fs::remove(path("password"));
  EXPECT_TRUE(pack());
  EXPECT_THAT(problems_.describe(),
              HasSubstr("password: No such file or directory; it is not shipped"));
  fs::resize_file(folder_.write("app/huge", ""), 17 << 20);
  fs::create_directories(path("circle"));
  fs::create_directory_symlink(".", path("circle/again"));
  for (const auto& [listed, complaint] : {std::pair("absent", "absent: No such file"),
                                          {"/etc", "starts at this file's folder"},
                                          {"circle", "Too many levels of symbolic links"},
                                          {"huge", "more than 16 MB"}}) {
    EXPECT_FALSE(pack(listed));
    EXPECT_THAT(problems_.describe(), HasSubstr(complaint));
  }
}

TEST_F(Shipping, AChangedFileIsAnUpdate) {
  const Bundle running = arrived();
  folder_.write("app/out.log", "more");
  EXPECT_THAT(changesBetween(running, pack().value()).lines, ElementsAre());
  folder_.write("app/password", "another");
  folder_.write("app/lib/b.txt", "");
  const Changes changes = changesBetween(running, pack().value());
  EXPECT_THAT(changes.lines,
              ElementsAre("add file " + path("lib/b.txt"), "change file " + path("password")));
  EXPECT_TRUE(changes.needsRestart);
}

TEST_F(Shipping, AHostWithNothingGetsPrivateCopies) {
  const Bundle bundle = arrived();
  fs::remove_all(path(""));
  std::string copies;
  {
    const ShippedFolder shipped(bundle);
    copies = workingFolder();
    EXPECT_EQ(textOf(copies + "/lib/a.txt"), "the text of lib/a.txt");
    EXPECT_EQ(fs::status(copies + "/bin/run").permissions(),
              fs::perms::owner_read | fs::perms::owner_exec);
    const std::string key = locateCredential(place(), "app.key");
    EXPECT_EQ(textOf(key), "the text of app.key");
    EXPECT_EQ(fs::status(key).permissions(), fs::perms::owner_read);
    EXPECT_THAT(fs::read_symlink(fs::read_symlink(key)).string(), HasSubstr("memfd:"));
    EXPECT_EQ(locateCredential(place(), path("app.key")), path("app.key"));
  }
  EXPECT_FALSE(fs::exists(copies));
}

TEST_F(Shipping, WhatACommandWritesInTheCopyIsKept) {
  const Bundle bundle = arrived();
  fs::remove_all(path(""));
  std::string copies;
  {
    const ShippedFolder shipped(bundle);
    copies = workingFolder();
    std::ofstream(copies + "/result") << "made";
  }
  const std::string kept = copies.substr(0, copies.size() - path("").size()) + ".kept";
  EXPECT_EQ(textOf(kept + path("result")), "made");
  EXPECT_FALSE(fs::exists(kept + path("app.key")));
  fs::remove_all(kept);
}

TEST_F(Shipping, AHostWithTheSameScriptsRunsThemInPlace) {
  const ShippedFolder shipped(arrived());
  EXPECT_EQ(workingFolder(), path(""));
}

TEST_F(Shipping, AHostWithAnOlderScriptKeepsItsOtherFiles) {
  const Bundle bundle = arrived();
  folder_.write("app/split.py", "older");
  {
    const ShippedFolder shipped(bundle);
    EXPECT_EQ(textOf(workingFolder() + "/split.py"), "the text of split.py");
    EXPECT_EQ(textOf(workingFolder() + "/own/host.py"), "the text of own/host.py");
  }
  EXPECT_EQ(folder_.read("app/split.py"), "older");
  EXPECT_EQ(folder_.read("app/own/host.py"), "the text of own/host.py");
}

TEST_F(Shipping, AnAnnexGoesOnlyWithItsOwnRecord) {
  const Bundle bundle = arrived();
  Stored stored{bundle.record, bundle.secrets};
  const std::string annex = detachFiles(stored);
  const auto open = [&](const std::string& with) {
    return *parseStored(gzipped(stored.record), stored.secrets.SerializeAsString(), with);
  };
  Stored whole = open(annex);
  EXPECT_EQ(whole.secrets.revision(), 1);
  EXPECT_EQ(whole.secrets.files().size(), 6);
  EXPECT_EQ(detachFiles(whole), annex);

  Stored other = open(annex);
  other.secrets.mutable_files()->erase(path("password"));
  EXPECT_EQ(open(detachFiles(other)).secrets.revision(), 0);
}

}  // namespace
}  // namespace millrace::test
