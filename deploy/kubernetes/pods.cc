#include "deploy/kubernetes/pods.h"

#include <fmt/core.h>

#include "deploy/http/server.h"
#include "deploy/kubernetes/objects.h"
#include "topology/base/text.h"

namespace millrace::kubernetes {
namespace {

std::string explained(const JsonView& state, const std::string& message) {
  const std::string reason = state["reason"].text();
  return message.empty() ? reason : reason + ": " + excerpt(trim(message), 300);
}

std::string troubleOf(const JsonView& status) {
  for (const JsonView& condition : status["conditions"].items()) {
    if (condition["type"].text() == "PodScheduled" && condition["status"].text() == "False") {
      return explained(condition, condition["message"].text());
    }
  }
  for (const JsonView& container : status["containerStatuses"].items()) {
    if (container["name"].text() != "worker") continue;
    if (const JsonView waiting = container["state"]["waiting"]) {
      const std::string lastWords = container["lastState"]["terminated"]["message"].text();
      return explained(waiting, lastWords.empty() ? waiting["message"].text() : lastWords);
    }
    if (const JsonView ended = container["state"]["terminated"]) {
      return explained(ended, ended["message"].text());
    }
  }
  return {};
}

}  // namespace

Placement placementOf(const JsonView& pod) {
  const std::string name = pod["metadata"]["name"].text();
  Placement placement{.worker = parseNumber<uint32_t>(name.substr(name.rfind('-') + 1)),
                      .host = pod["spec"]["nodeName"].text(),
                      .trouble = troubleOf(pod["status"]),
                      .id = fmt::format("/api/v1/namespaces/{}/pods/{}:{}/proxy",
                                        pod["metadata"]["namespace"].text(), name, kHttpPort)};
  if (pod["metadata"]["deletionTimestamp"]) {
    placement.trouble =
        "its pod is terminating; if the node is lost, delete that or taint it out-of-service";
  }
  if (const std::string address = pod["status"]["podIP"].text(); !address.empty()) {
    placement.url = "http://" + http::Address{address, kHttpPort}.text();
  }
  return placement;
}

}  // namespace millrace::kubernetes
