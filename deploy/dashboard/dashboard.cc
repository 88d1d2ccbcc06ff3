#include "deploy/dashboard/dashboard.h"

#include "deploy/dashboard/files.h"
#include "deploy/endpoints/endpoints.h"
#include "deploy/status_json.h"
#include "topology/base/json_object.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// The browser itself then refuses outside requests, inline scripts, and framing by another page.
constexpr const char* kPolicy =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

http::Response fileResponse(std::string_view path) {
  static const std::map<std::string_view, std::string> kTypes{{"html", "text/html"},
                                                              {"css", "text/css"},
                                                              {"js", "text/javascript"},
                                                              {"svg", "image/svg+xml"}};
  const auto file = dashboardFiles().find(path.size() <= 1 ? "index.html" : path.substr(1));
  if (file == dashboardFiles().end()) return {404, "not found\n"};
  const auto& [name, content] = *file;
  return {200,
          std::string(content),
          {{"Content-Type", kTypes.at(name.substr(name.rfind('.') + 1)) + "; charset=utf-8"},
           {"Content-Security-Policy", kPolicy}}};
}

Result<Scaling> scalingOf(const http::Request& request) {
  Scaling scaling;
  if (request.query.contains("workers")) {
    scaling.workers = parseNumber<uint32_t>(request.parameter("workers"));
    if (!scaling.workers) return Error{"workers must be a whole number"};
  }
  if (request.query.contains("component") || !scaling.workers) {
    const auto tasks = parseNumber<uint32_t>(request.parameter("tasks"));
    if (!tasks) return Error{"give workers, or a component and a whole number of tasks"};
    scaling.tasks[request.parameter("component")] = *tasks;
  }
  return scaling;
}

http::Response change(const Dashboard& dashboard, const http::Request& request) {
  if (request.method != "POST") return {405, "a change needs POST\n"};
  const std::string name = request.parameter("name");
  Result<> changed;
  if (request.path == "/api/scale") {
    const Result<Scaling> scaling = scalingOf(request);
    if (!scaling) return {400, scaling.error().message};
    changed = dashboard.scale(name, *scaling);
  } else {
    changed = dashboard.setActive(name, request.path == "/api/activate");
  }
  return changed ? jsonResponse(std::string("{}")) : http::Response{409, changed.error().message};
}

}  // namespace

http::Response Dashboard::operator()(const http::Request& request) const {
  const std::string& path = request.path;
  if (!path.starts_with("/api/")) return fileResponse(path);
  if (!request.bears(token)) return tokenIsWrong();
  if (path == "/api/topologies") {
    Result<std::vector<std::string>> all = names();
    if (!all) return jsonResponse(all.error());
    for (std::string& name : *all) name = jsonString(name);
    return jsonResponse(jsonList(*all));
  }
  if (path == "/api/topology") {
    const Result<proto::Status> now =
        status(request.parameter("name"), request.parameter("bodies") == "1");
    return now ? jsonResponse(statusJson(*now)) : jsonResponse(now.error());
  }
  const bool changes = path == "/api/scale" || path == "/api/activate" || path == "/api/deactivate";
  return changes ? change(*this, request) : http::Response{404, "not found\n"};
}

http::Response jsonResponse(const Result<std::string>& json) {
  if (!json) return {503, json.error().message};
  return {200, *json, {{"Content-Type", "application/json"}}};
}

}  // namespace millrace
