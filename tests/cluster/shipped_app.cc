#include "tests/cluster/shipped_app.h"

#include <fmt/core.h>

#include <filesystem>

#include "tests/cluster_rig/load.h"

namespace millrace::test {
namespace {

constexpr std::string_view kTopology = R"(
name: {0}
config: {{topology.workers: 2}}
ship: [data]
spouts:
  - {{id: in, type: jms, url: "{1}", queue: {0}.in, create: true, parallelism: 2,
     user: app, passwordFile: keys/password, allowPlaintextPassword: true}}
bolts:
  - id: note
    type: action
    parallelism: 2
    Ruleset: [{{Name: all, ClassName: command, ActionArgument: {{Command: [./note, "{2}"]}}}}]
streams: [{{from: in, to: note}}, {{from: note, to: discard}}]
)";

}  // namespace

ShippedApp::ShippedApp(std::string name, const std::string& mark) : name_(std::move(name)) {
  folder_.write("own/app.yaml", fmt::format(kTopology, name_, brokerUrl(), folder_.path("marks")));
  folder_.write("own/keys/password", "secret\n");
  std::filesystem::permissions(folder_.write("own/note", "#!/bin/sh\ncat data/mark >>\"$1\"\n"),
                               std::filesystem::perms::owner_all);
  std::filesystem::create_directory(folder_.path("seen"));
  setMark(mark);
}

void ShippedApp::setMark(const std::string& mark) const {
  folder_.write("own/data/mark", mark + "\n");
}

void ShippedApp::addData(const std::string& bytes) const {
  folder_.write("own/data/more", bytes);
}

Finished ShippedApp::submit(const Target& target, const Words& options) const {
  Words words{"submit", folder_.path("seen/app.yaml")};
  words.insert(words.end(), options.begin(), options.end());
  // The hosts share this machine's files, but for what is mounted here.
  Words command{
      "unshare",     "--mount", "sh", "-c", R"(mount --bind "$0/own" "$0/seen" && exec "$@")",
      folder_.path()};
  std::ranges::copy(target.command(words), std::back_inserter(command));
  return Process(command, {.environment = target.environment}).wait();
}

void ShippedApp::awaitMark(const std::string& mark) const {
  await("the mark " + mark, [&] {
    outputOf(millraceCommand({"send", brokerUrl(), "--queue", name_ + ".in", "--user", "app",
                              "--password-file", folder_.path("own/keys/password"),
                              "--allow-plaintext-password"}),
             {.input = "{}"});
    return folder_.read("marks").ends_with(mark + "\n");
  });
}

}  // namespace millrace::test
