#include "deploy/scheduler.h"

#include <fmt/core.h>

#include "deploy/http/client.h"
#include "topology/base/text.h"

namespace millrace {

Result<std::string> Scheduler::ask(const Placement& process, const std::string& token,
                                   const std::string& path) {
  Result<http::Answer> answer =
      http::send({process.url + path, {"Authorization: Bearer " + token}});
  if (!answer) return answer.error();
  if (answer->status == 200) return std::move(answer->body);
  return Error{fmt::format("{} answered {}: {}", process.url, answer->status,
                           excerpt(trim(answer->body), 200))};
}

}  // namespace millrace
