#include "topology/metrics/failure_log.h"

#include <algorithm>
#include <cctype>

#include "proto/control.pb.h"
#include "topology/base/text.h"
#include "topology/message/headers.h"

namespace millrace {
namespace {

constexpr size_t kLongestText = 300;
constexpr size_t kLongestBody = 1000;

// Reasons that differ only in their numbers, such as a line and column, have one cause.
std::string causeOf(const Failure& failure) {
  std::string cause = failure.component + '\n' + failure.rule + '\n';
  std::ranges::copy_if(std::string_view(failure.reason).substr(0, kLongestText),
                       std::back_inserter(cause),
                       [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return cause;
}

}  // namespace

bool FailureLog::record(const Failure& failure, const Source& source) {
  std::string cause = causeOf(failure);
  const bool full = groups_.size() >= kMostCauses;
  if (full && !groups_.contains(cause)) {
    groups_.erase(std::ranges::min_element(
        groups_, {}, [](const auto& entry) { return entry.second.cases[0].unixMilliseconds; }));
  }
  Group& group = groups_[std::move(cause)];
  if (group.cases.size() == kMostCases) group.cases.pop_back();
  group.cases.push_front({failure, excerpt(source.id, kLongestText), source.attempt,
                          excerpt(source.body, kLongestBody), epochMilliseconds()});
  group.cases[0].failure.reason = excerpt(failure.reason, kLongestText);
  return ++group.count == 1 && !full;
}

void FailureLog::report(proto::Report& report) const {
  for (const auto& [cause, group] : groups_) {
    const Case& latest = group.cases[0];
    proto::FailureGroup& reported = *report.add_failures();
    reported.set_cause(cause);
    reported.set_count(group.count);
    reported.set_component(latest.failure.component);
    reported.set_rule(latest.failure.rule);
    reported.set_reason(latest.failure.reason);
    reported.set_host(latest.failure.host);
    reported.set_timed_out(latest.failure.timedOut);
    reported.set_message_id(latest.messageId);
    reported.set_unix_milliseconds(latest.unixMilliseconds);
    for (const Case& one : group.cases) {
      proto::FailureCase& recent = *reported.add_recent();
      recent.set_message_id(one.messageId);
      recent.set_attempt(one.attempt);
      recent.set_host(one.failure.host);
      recent.set_reason(one.failure.reason);
      recent.set_item(one.failure.item);
      recent.set_unix_milliseconds(one.unixMilliseconds);
      recent.set_body(one.body);
    }
  }
}

}  // namespace millrace
