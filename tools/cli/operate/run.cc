#include "deploy/node/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include "deploy/status_json.h"
#include "tools/cli/definition.h"
#include "tools/cli/display/count_tables.h"
#include "tools/cli/operate/tokens.h"
#include "tools/cli/verb.h"
#include "topology/base/log.h"
#include "topology/base/log_control.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// A terminal gets the link whole. A log may be read by others, so it never gets the token.
void announce(const http::Address& address, const std::string& token) {
  const std::string link = dashboardLink(address);
  log::info(::isatty(STDERR_FILENO) != 0
                ? "dashboard: " + dashboardLink(address, token)
                : fmt::format("dashboard: {0} (`millrace ui {0}` adds its token)", link));
}

std::string logFormatOfEnvironment() {
  const char* format = ::getenv("MILLRACE_LOG_FORMAT");
  return format != nullptr && *format != '\0' ? format : "text";
}

class Run final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_, "The topology.");
    arguments.optional("--workers", &workers_, "How many processes share the tasks.");
    arguments.optional("--until-idle", &untilIdle_,
                       "Stops once nothing has been pending for this many seconds.");
    arguments.optional("--file-root", &fileRoots_,
                       "A folder beneath which a path built from message data may lie.");
    arguments.optional(
        "--http", &http_,
        "HOST:PORT for the dashboard and metrics, or none; a free port on loopback by default.");
    arguments.optional("--log-format", &logFormat_, "text (the default) or json.");
  }

  ExitStatus run() override {
    if (const Result<> known = log::setFormat(logFormat_); !known) {
      return complain(ExitStatus::kWrongCall, "the log format: " + known.error().message);
    }
    std::optional<Topology> topology = readTopologyFile(file_);
    if (!topology) return ExitStatus::kWrongCall;
    TopologyConfig& config = topology->config;
    if (const Result<> fits = config.checkWorkers(workers_.value_or(config.workers)); !fits) {
      return complain(ExitStatus::kWrongCall, "--workers: " + fits.error().message);
    }
    config.workers = workers_.value_or(config.workers);
    config.fileRoots.insert(config.fileRoots.end(), fileRoots_.begin(), fileRoots_.end());
    RunOptions options{.untilIdle = untilIdle_};
    if (const Result<> served = askToServe(options); !served) {
      return complain(ExitStatus::kWrongCall, "--http: " + served.error().message);
    }

    const proto::Status status = runTopology(*topology, options);
    const proto::Report& report = status.report();
    // Standard output may be a sink's.
    fmt::print(
        stderr, "{}",
        sameKey(logFormat_, "json") ? statusJson(status) + "\n" : "\n" + countTables(status));
    if (report.abort_reason().empty()) return ExitStatus::kSuccess;
    return complain(ExitStatus::kRunTimeFailure, report.abort_reason());
  }

 private:
  Result<> askToServe(RunOptions& options) {
    if (sameKey(http_, "none")) return {};
    const Result<http::Address> address = http::Address::parse(http_);
    if (!address) return address.error();
    options.http = *address;
    options.token = tokenToServeWith();
    options.listening = [this, token = options.token](const http::Address& bound) {
      leftToken_.emplace(bound, token);
      announce(bound, token);
    };
    return {};
  }

  std::string http_ = http::Address().text();
  std::string logFormat_ = logFormatOfEnvironment();
  std::optional<LeftToken> leftToken_;
  std::string file_;
  std::optional<uint64_t> workers_;
  std::optional<Duration> untilIdle_;
  std::vector<std::string> fileRoots_;
};

const VerbRegistration<Run> kRun("run", "Runs a topology in the foreground.");

}  // namespace
}  // namespace millrace
