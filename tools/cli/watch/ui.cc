#include <fmt/core.h>

#include "deploy/dashboard/dashboard.h"
#include "deploy/prometheus/targets.h"
#include "deploy/supervisor/stop_signals.h"
#include "tools/cli/operate/tokens.h"
#include "tools/cli/watch/watched.h"

namespace millrace {
namespace {

// With a name, it shows and changes that topology alone.
Dashboard dashboardOf(Scheduler& scheduler, const std::string& only) {
  const auto admit = [only](const std::string& name) {
    return only.empty() || name == only ? checkName(name)
                                        : Error{"this dashboard is only for " + only};
  };
  return {
      .token = tokenToServeWith(),
      .names = [&scheduler, only] { return only.empty() ? scheduler.names() : std::vector{only}; },
      .status =
          [&scheduler, admit](const std::string& name, bool bodies) {
            const Result<> admitted = admit(name);
            return admitted ? Watched(scheduler, name).status(bodies) : admitted.error();
          },
      .setActive =
          [&scheduler, admit](const std::string& name, bool active) {
            const Result<> admitted = admit(name);
            return admitted ? Deployment(scheduler, name, {}).setActive(active) : admitted;
          },
      .scale =
          [&scheduler, admit](const std::string& name, const Scaling& scaling) {
            const Result<> admitted = admit(name);
            return admitted ? Deployment(scheduler, name, {}).scale(scaling) : admitted;
          }};
}

Result<> checkSubmitted(Scheduler& scheduler, const std::string& name) {
  if (name.empty()) return {};
  const Result<Stored> stored = Deployment(scheduler, name, {}).read();
  return stored ? Result<>() : stored.error();
}

// A `run` serves a dashboard of its own.
ExitStatus printLinkTo(const std::string& url) {
  const Result<http::Address> address = addressOf(url);
  if (!address) return complain(ExitStatus::kWrongCall, address.error().message);
  const Result<std::string> token = tokenFor(*address);
  if (!token) return complain(ExitStatus::kRunTimeFailure, token.error().message);
  fmt::print("{}\n", dashboardLink(*address, *token));
  return ExitStatus::kSuccess;
}

class Ui final : public SchedulerVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("NAME", &name_,
                       "Shows only this topology. For the address of a `run`, prints its link.");
    arguments.optional("--http", &http_,
                       "HOST:PORT to serve on; a free port on loopback by default.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Scheduler& scheduler) override {
    if (isAddress(name_)) return printLinkTo(name_);
    const Result<http::Address> address = http::Address::parse(http_);
    if (!address) return complain(ExitStatus::kWrongCall, "--http: " + address.error().message);
    if (const Result<> found = checkSubmitted(scheduler, name_); !found) {
      return Watched(scheduler, name_).complainOf(found.error());
    }
    const Dashboard dashboard = dashboardOf(scheduler, name_);
    const auto site = [&](const http::Request& request) {
      return request.path == "/targets" ? jsonResponse(prometheusTargets(scheduler, name_))
                                        : dashboard(request);
    };
    const std::unique_ptr<EventLoop> loop = makeEventLoop();
    bool ended = false;
    const StopSignals signals(*loop, [&] { ended = true; });
    const http::Server server(*loop, *address, site, http::Server::Handling::kMayBlock);
    fmt::print("{}\n", dashboardLink(server.address(), dashboard.token));
    std::fflush(stdout);
    while (!ended) loop->turn(true);
    return ExitStatus::kSuccess;
  }

  std::string name_;
  std::string http_ = http::Address().text();
};

class Targets final : public SchedulerVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("NAME", &name_, "The submitted topology; all of them by default.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Scheduler& scheduler) override {
    const Result<> found = checkSubmitted(scheduler, name_);
    if (!found) return Watched(scheduler, name_).complainOf(found.error());
    const Result<std::string> targets = prometheusTargets(scheduler, name_);
    if (!targets) return complain(ExitStatus::kRunTimeFailure, targets.error().message);
    fmt::print("{}\n", *targets);
    return ExitStatus::kSuccess;
  }

  std::string name_;
};

const VerbRegistration<Ui> kUi("ui", "Serves the dashboard of the submitted topologies.");
const VerbRegistration<Targets> kTargets(
    "targets", "Prints what Prometheus should scrape, for its file_sd_configs.");

}  // namespace
}  // namespace millrace
