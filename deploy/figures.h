#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/deployment.pb.h"

// What is worked out from the counts, once, for the tables, the JSON and the dashboard.
namespace millrace {

// In seconds, and within a factor of two. Nothing if the histogram is empty.
std::optional<double> quantile(const proto::Histogram& durations, double share);

struct Bottleneck {
  std::string component;
  // Such as `busy 97% of the time`.
  std::string reason;
};
// The bolt that limits the flow, if one does, given a total for each component.
std::optional<Bottleneck> findBottleneck(const std::vector<proto::TaskReport>& components);

// The sum of the streams that nothing consumes, such as an unwired `failure`. The bolt acks such a
// tuple, but its source is dead-lettered.
proto::NamedCount rejectedBy(const proto::TaskReport& total, const proto::Status& status);

// `connected`, `disconnected`, `partly connected`, or empty if it uses no broker.
std::string brokerStateOf(const proto::TaskReport& total);

}  // namespace millrace
