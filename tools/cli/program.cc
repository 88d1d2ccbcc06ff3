#include "tools/cli/program.h"

#include <fmt/core.h>

#include <filesystem>

#include "tools/cli/command_line.h"
#include "topology/api/topology_source.h"
#include "topology/config/sources.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

class GivenTopology final : public TopologySource {
 public:
  explicit GivenTopology(const TopologyBuilder& given) : given_(given) {}
  void build(TopologyBuilder& builder) override { builder = given_; }

 private:
  const TopologyBuilder& given_;
};

std::string digestOfProgram() {
  const Result<Document> self = Document::read("/proc/self/exe");
  return self ? idOfText(self->text).hex() : std::to_string(randomBits());
}

}  // namespace

// The verbs get a file that exists only here, in the working folder, where relative paths start.
int runProgram(const TopologyBuilder& builder, int count, char** words) {
  registerClass(TopologySource::kKindName, kOwnTopologyClass,
                [&](const Setting& /*argument*/, Problems& /*problems*/) {
                  return std::shared_ptr<TopologySource>(std::make_shared<GivenTopology>(builder));
                });
  const std::string file = std::filesystem::current_path() / "(built-in topology)";
  Sources::presetFile(file,
                      fmt::format(R"({{"topologySource": {{"className": "{}", "digest": "{}"}}}})",
                                  kOwnTopologyClass, digestOfProgram()));
  return runCommandLine(count, words, file);
}

}  // namespace millrace
