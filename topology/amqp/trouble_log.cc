#include "topology/amqp/trouble_log.h"

#include <fmt/core.h>

#include <utility>

#include "topology/base/log.h"

namespace millrace::amqp {

void TroubleLog::report(std::string_view who, const std::string& reason, TimePoint now) {
  if (reason.empty()) {
    if (std::exchange(owesRecovery_, false)) log::info(fmt::format("{}: working again", who));
    return;
  }
  std::erase_if(logged_,
                [&](const auto& entry) { return now - entry.second >= std::chrono::minutes(1); });
  if (!logged_.emplace(reason, now).second) return;
  log::warn(fmt::format("{}: {}; trying again", who, reason));
  owesRecovery_ = true;
}

}  // namespace millrace::amqp
