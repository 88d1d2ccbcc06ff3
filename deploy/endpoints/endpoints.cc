#include "deploy/endpoints/endpoints.h"

#include <fmt/core.h>

#include <algorithm>

#include "deploy/outline.h"
#include "deploy/prometheus/exposition.h"
#include "deploy/supervisor/tap_desk.h"
#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/metrics/taps.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

http::Response health(const proto::Status& status, bool mustBeReady) {
  for (const proto::WorkerStatus& worker : status.workers()) {
    const bool fine = mustBeReady ? worker.state() == proto::WorkerStatus::READY
                                  : worker.state() != proto::WorkerStatus::FAILED;
    if (!fine) return {503, stateOf(worker) + "\n"};
  }
  return {200, "ok\n"};
}

std::string filterKey(int index) {
  return fmt::format("filter{}", index);
}

proto::TapOrder tapOrderOf(const http::Request& request) {
  proto::TapOrder order;
  order.set_id(parseNumber<uint64_t>(request.parameter("id")).value_or(0));
  order.set_component(request.parameter("component"));
  order.set_stream(request.parameter("stream"));
  order.set_per_second(parseNumber<double>(request.parameter("rate")).value_or(0));
  while (request.query.contains(filterKey(order.filters_size()))) {
    order.add_filters(request.parameter(filterKey(order.filters_size())));
  }
  return order;
}

Result<> checkTapped(const proto::TapOrder& order, const proto::Status& status) {
  const auto& components = status.components();
  const auto tapped = std::ranges::find(components, order.component(), &proto::ComponentInfo::id);
  if (tapped == components.end()) {
    std::vector<std::string> ids(components.size());
    std::ranges::transform(components, ids.begin(), &proto::ComponentInfo::id);
    return Error{fmt::format("{} has no spout or bolt \"{}\"; {}", status.name(), order.component(),
                             suggestion(order.component(), ids))};
  }
  const std::vector<std::string> streams(tapped->streams().begin(), tapped->streams().end());
  if (streams.empty()) {
    const auto input = std::ranges::find(status.edges(), tapped->id(), &proto::EdgeInfo::to);
    const bool isFed = input != status.edges().end();
    return Error{tapped->id() + " emits nothing" +
                 (isFed
                      ? fmt::format("; for what it gets, tap {}.{}", input->from(), input->stream())
                      : "")};
  }
  if (order.stream().empty() || std::ranges::count(streams, order.stream()) > 0) return {};
  return Error{fmt::format("{} has no stream \"{}\"; {}", tapped->id(), order.stream(),
                           suggestion(order.stream(), streams))};
}

}  // namespace

std::optional<http::Response> Endpoints::answer(const http::Request& request) const {
  const std::string& path = request.path;
  if (path == "/healthz" || path == "/readyz") return health(status(), path == "/readyz");
  if (path == "/metrics") {
    if (!onLoopback && !request.bears(token)) return tokenIsWrong();
    return {{200,
             prometheusText(status()),
             {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}}};
  }
  if (path != "/api/status" && path != "/api/tap") return std::nullopt;
  if (!request.bears(token)) return tokenIsWrong();
  proto::Status now = status();
  if (path == "/api/status") {
    if (request.parameter("bodies") != "1") forgetBodies(*now.mutable_report());
    return {{200, now.SerializeAsString(), {{"Content-Type", "application/x-protobuf"}}}};
  }
  const proto::TapOrder order = tapOrderOf(request);
  if (const Result<> sound = checkTap(order, now); !sound) return {{400, sound.error().message}};
  const Result<std::string> lines = tap(order);
  return lines ? http::Response{200, *lines} : http::Response{503, lines.error().message};
}

http::Response Endpoints::operator()(const http::Request& request) const {
  return answer(request).value_or(http::Response{404, "not found\n"});
}

http::Response tokenIsWrong() {
  http::Response response{401, "the token is missing or wrong\n"};
  response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

std::string tapPath(const proto::TapOrder& order) {
  std::string path = fmt::format("/api/tap?id={}", order.id());
  const auto add = [&](const std::string& name, const std::string& value) {
    appendUrlEscaped(path.append("&" + name + "="), value);
  };
  add("component", order.component());
  add("stream", order.stream());
  add("rate", fmt::format("{}", order.per_second()));
  for (int index = 0; index < order.filters_size(); ++index)
    add(filterKey(index), order.filters(index));
  return path;
}

Result<> checkTap(const proto::TapOrder& order, const proto::Status& status) {
  constexpr double kSlowest = 0.01;
  const bool inRange = order.per_second() >= kSlowest && order.per_second() <= TapDesk::kFastest;
  if (!inRange) {
    return Error{
        fmt::format("the rate must be from {} to {} a second", kSlowest, TapDesk::kFastest)};
  }
  for (const std::string& text : order.filters()) {
    if (const Result<TapFilter> filter = TapFilter::parse(text); !filter) return filter.error();
  }
  return checkTapped(order, status);
}

}  // namespace millrace
