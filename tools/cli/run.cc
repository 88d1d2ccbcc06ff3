#include "deploy/run.h"

#include <fmt/core.h>

#include "tools/cli/count_tables.h"
#include "tools/cli/definition.h"
#include "tools/cli/verb.h"

namespace millrace {
namespace {

class Run final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_, "The topology.");
    arguments.optional("--workers", &workers_, "How many processes share the tasks.");
    arguments.optional("--until-idle", &untilIdle_,
                       "Stops once nothing has been pending for this many seconds.");
    arguments.optional("--file-root", &fileRoots_,
                       "A folder beneath which a path built from message data may lie.");
  }

  ExitStatus run() override {
    std::optional<Topology> topology = readTopologyFile(file_);
    if (!topology) return ExitStatus::kWrongCall;
    TopologyConfig& config = topology->config;
    if (const Result<> fits = config.checkWorkers(workers_.value_or(config.workers)); !fits) {
      return complain(ExitStatus::kWrongCall, "--workers: " + fits.error().message);
    }
    config.workers = workers_.value_or(config.workers);
    config.fileRoots.insert(config.fileRoots.end(), fileRoots_.begin(), fileRoots_.end());
    RunOptions options;
    constexpr double kLongestWait = 1e9;
    if (untilIdle_) options.untilIdle = fromSeconds(std::min(*untilIdle_, kLongestWait));

    const proto::Status status = runTopology(*topology, options);
    const proto::Report& report = status.report();
    // Standard output may be a sink's.
    fmt::print(stderr, "\n{}", countTables(status));
    if (report.abort_reason().empty()) return ExitStatus::kSuccess;
    return complain(ExitStatus::kRunTimeFailure, report.abort_reason());
  }

 private:
  std::string file_;
  std::optional<uint64_t> workers_;
  std::optional<double> untilIdle_;
  std::vector<std::string> fileRoots_;
};

const VerbRegistration<Run> kRun("run", "Runs a topology in the foreground.");

}  // namespace
}  // namespace millrace
