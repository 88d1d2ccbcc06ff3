#include "topology/metrics/taps.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/control.pb.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr size_t kLongestBody = 4096;

std::string sampleOf(std::string_view component, std::string_view stream, Message message) {
  std::vector<ExtraKey> keys{{"component", component}, {"stream", stream}};
  std::string note;
  if (message.body().size() > kLongestBody) {
    note = fmt::format("the body has {} bytes", message.body().size());
    keys.push_back({"cut", note});
    std::string scratch;
    const bool isEncoded = message.type() == BodyType::kMap || message.type() == BodyType::kStream;
    const BodyType type = isEncoded ? BodyType::kText : message.type();
    message.setBody(Bytes::adopt(excerpt(bodyText(message, scratch), kLongestBody)), type);
  }
  std::string line;
  appendJsonLine(line, message, keys);
  return line;
}

}  // namespace

Result<TapFilter> TapFilter::parse(std::string_view text) {
  const size_t sign = text.find_first_of("=~");
  if (sign == 0 || sign == std::string_view::npos) {
    return Error{fmt::format(
        "expected NAME=VALUE or NAME~PART, such as region=eu or body~backorder, but got \"{}\"",
        text)};
  }
  TapFilter filter;
  filter.field_ = Field(text.substr(0, sign));
  filter.wanted_ = text.substr(sign + 1);
  filter.isWhole_ = text[sign] == '=';
  return filter;
}

bool TapFilter::holds(const Message& message) const {
  std::string scratch;
  const std::optional<std::string_view> text = field_.text(message, scratch);
  return text && (isWhole_ ? *text == wanted_ : text->find(wanted_) != std::string_view::npos);
}

bool Taps::follow(const proto::Command& command) {
  const bool matters = !taps_.empty() || !command.taps().empty();
  std::erase_if(taps_, [&](const auto& entry) {
    return std::ranges::count(command.taps(), entry.first, &proto::TapOrder::id) == 0;
  });
  for (const proto::TapOrder& order : command.taps()) {
    if (taps_.contains(order.id())) continue;
    Tap tap{order.component(), order.stream(), RateLimit(order.per_second())};
    for (const std::string& text : order.filters()) {
      if (Result<TapFilter> filter = TapFilter::parse(text)) tap.filters.push_back(*filter);
    }
    taps_.emplace(order.id(), std::move(tap));
  }
  return matters;
}

bool Taps::watches(std::string_view component, std::string_view stream) const {
  return std::ranges::any_of(
      taps_, [&](const auto& entry) { return entry.second.watches(component, stream); });
}

void Taps::offer(std::string_view component, std::string_view stream, const Message& message,
                 TimePoint now) {
  const auto holds = [&](const TapFilter& filter) { return filter.holds(message); };
  for (auto& [id, tap] : taps_) {
    if (!tap.limit.hasRoom(now) || !tap.watches(component, stream)) continue;
    if (!std::ranges::all_of(tap.filters, holds)) continue;
    tap.limit.take(now);
    tap.samples.push_back(sampleOf(component, stream, message));
  }
}

void Taps::moveSamplesTo(proto::Report& report) {
  for (auto& [id, tap] : taps_) {
    for (std::string& line : std::exchange(tap.samples, {})) {
      proto::TapSample& sample = *report.add_samples();
      sample.set_tap(id);
      sample.set_json_line(std::move(line));
    }
  }
}

}  // namespace millrace
