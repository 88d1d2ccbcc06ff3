#include "deploy/node/run_site.h"

#include "deploy/dashboard/dashboard.h"
#include "deploy/endpoints/endpoints.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

Result<> scale(const Topology& topology, Supervisor& supervisor, const Scaling& scaling) {
  if (supervisor.isStopping()) return Error{"it is stopping"};
  proto::Size size = supervisor.status().size();
  if (Result<> applied = applyScaling(topology, scaling, size); !applied) return applied;
  if (topology.config.workers == 1 && size.workers() > 1) {
    return Error{
        "it runs as a single process; to change its workers, run it with --workers 2 or submit it"};
  }
  size.set_epoch(size.epoch() + 1);
  supervisor.resize(size);
  return {};
}

}  // namespace

http::Server::Handler runSite(const Topology& topology, std::optional<Supervisor>& supervisor,
                              const std::string& token, bool onLoopback) {
  const Endpoints endpoints{[&] { return supervisor->status(); }, token,
                            [&](const proto::TapOrder& order) { return supervisor->tap(order); },
                            onLoopback};
  const Dashboard dashboard{
      .token = token,
      .names = [&] { return std::vector{topology.name}; },
      .status =
          [&](const std::string& /*name*/, bool bodies) {
            proto::Status status = supervisor->status();
            if (!bodies) forgetBodies(*status.mutable_report());
            return status;
          },
      .setActive =
          [&](const std::string& /*name*/, bool active) {
            supervisor->setPaused(!active);
            return Result<>();
          },
      .scale = [&](const std::string& /*name*/,
                   const Scaling& scaling) { return scale(topology, *supervisor, scaling); }};
  return [endpoints, dashboard](const http::Request& request) {
    std::optional<http::Response> response = endpoints.answer(request);
    return response ? *std::move(response) : dashboard(request);
  };
}

}  // namespace millrace
