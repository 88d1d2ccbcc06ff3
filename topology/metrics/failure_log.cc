#include "topology/metrics/failure_log.h"

#include <algorithm>
#include <cctype>

#include "proto/control.pb.h"
#include "topology/base/text.h"
#include "topology/message/headers.h"

namespace millrace {
namespace {

constexpr size_t kLongestText = 300;

// Reasons that differ only in their numbers, such as a line and column, have one cause.
std::string causeOf(const Failure& failure) {
  std::string cause = failure.component + '\n' + failure.rule + '\n';
  std::ranges::copy_if(std::string_view(failure.reason).substr(0, kLongestText),
                       std::back_inserter(cause),
                       [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return cause;
}

}  // namespace

bool FailureLog::record(const Failure& failure, std::string_view messageId) {
  std::string cause = causeOf(failure);
  const bool full = groups_.size() >= kMostCauses;
  if (full && !groups_.contains(cause)) {
    groups_.erase(std::ranges::min_element(
        groups_, {}, [](const auto& entry) { return entry.second.unixMilliseconds; }));
  }
  Group& group = groups_[std::move(cause)];
  group = {failure, excerpt(messageId, kLongestText), group.count + 1, epochMilliseconds()};
  group.latest.reason = excerpt(failure.reason, kLongestText);
  return group.count == 1 && !full;
}

void FailureLog::report(proto::Report& report) const {
  for (const auto& [cause, group] : groups_) {
    proto::FailureGroup& reported = *report.add_failures();
    reported.set_cause(cause);
    reported.set_count(group.count);
    reported.set_component(group.latest.component);
    reported.set_rule(group.latest.rule);
    reported.set_reason(group.latest.reason);
    reported.set_host(group.latest.host);
    reported.set_message_id(group.messageId);
    reported.set_unix_milliseconds(group.unixMilliseconds);
  }
}

}  // namespace millrace
