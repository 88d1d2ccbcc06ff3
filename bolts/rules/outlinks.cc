#include "bolts/rules/outlinks.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/text.h"

namespace millrace {
namespace {

struct Role {
  std::string_view name;
  StreamRole role;
  std::string_view meaning;
};

constexpr Role kRoles[] = {{"done", StreamRole::kOnward, "a ruleset gave a new message"},
                           {"bypass", StreamRole::kAside, "a ruleset passed on the original"},
                           {"failure", StreamRole::kError, "a ruleset failed"},
                           {"nohit", StreamRole::kAside, "no ruleset matched"}};
constexpr Role kFurther{"", StreamRole::kEvent, "a ruleset preferred this outlink"};

}  // namespace

Result<Partition> Partition::parse(std::string_view text) {
  const size_t comma = text.find(',');
  const auto offset = parseNumber<uint32_t>(trim(text.substr(0, comma)));
  const auto length = comma == std::string_view::npos
                          ? std::optional(1U)
                          : parseNumber<uint32_t>(trim(text.substr(comma + 1)));
  if (!offset || !length) {
    return Error{fmt::format(R"(expected "offset,length", such as "0,24", but got "{}")", text)};
  }
  return Partition{*offset, *length};
}

void OutLink::describe(Keys& keys) {
  keys.required("Name", name, "The stream's name.");
  keys.optional("Capacity", capacity,
                "The most messages that may queue on it. The default is the node's Capacity.");
  keys.optional("Partition", partition,
                "A share of that capacity; its length is then the most that may queue.");
  keys.ignored({"ReportName"});
}

void ValueType<OutLink>::describeNested(Keys& keys) {
  static thread_local OutLink blank;
  blank.describe(keys);
}

void ValueType<OutLink>::read(const Setting& setting, OutLink& link, Problems& problems) {
  const size_t errors = problems.errorCount();
  link.place = setting.place;
  if (setting.isMap()) {
    Keys keys;
    link.describe(keys);
    keys.read(setting, problems);
  } else if (expectScalar(setting, problems)) {
    link.name = setting.text;
  }
  if (link.name.empty() && problems.errorCount() == errors) {
    problems.error(setting.place, "an outlink needs a name");
  }
}

void OutLinks::describe(Keys& keys) {
  keys.optional(
      "OutLink", links_,
      "Names for the streams done, bypass, failure and nohit, in that order, and then any "
      "more for PreferredOutLink. Names may repeat.");
  keys.optional("Capacity", nodeCapacity_, "The most messages that may queue on each outlink.");
}

void OutLinks::check(const Given& given) {
  if (given.has("OutLink") && links_.size() < std::size(kRoles)) {
    given.error("OutLink", fmt::format("OutLink has {} entries but needs four, for done, bypass, "
                                       "failure and nohit; names may repeat",
                                       links_.size()));
  }
  while (links_.size() < std::size(kRoles)) {
    links_.push_back({.name = std::string(kRoles[links_.size()].name)});
  }
  for (const OutLink& link : links_) {
    const uint32_t capacity = link.capacity.value_or(nodeCapacity_.value_or(1));
    if (!link.partition || uint64_t{link.partition->offset} + link.partition->length <= capacity) {
      continue;
    }
    given.problems().error(
        link.place, fmt::format("Partition \"{},{}\" does not fit in a Capacity of {}; raise that",
                                link.partition->offset, link.partition->length, capacity));
  }
  required_.assign(links_.size(), false);
}

std::optional<size_t> OutLinks::find(std::string_view name) const {
  auto found = std::ranges::find(links_, name, &OutLink::name);
  if (found == links_.end()) {
    found = std::ranges::find_if(
        links_, [&](const OutLink& link) { return equalsIgnoreAsciiCase(link.name, name); });
  }
  if (found == links_.end()) return std::nullopt;
  return found - links_.begin();
}

std::vector<std::string> OutLinks::names() const {
  std::vector<std::string> all(links_.size());
  std::ranges::transform(links_, all.begin(), &OutLink::name);
  return all;
}

// Entries that share a name share a queue, and the first that gives a size decides it.
uint32_t OutLinks::queueLimit(std::string_view name) const {
  for (const OutLink& link : links_) {
    if (link.name != name) continue;
    if (link.partition && link.partition->length > 0) return link.partition->length;
    if (link.capacity) return *link.capacity;
  }
  return nodeCapacity_.value_or(0);
}

void OutLinks::declare(Declaration& declaration) {
  for (size_t position = 0; position < links_.size(); ++position) {
    const Role& role = position < std::size(kRoles) ? kRoles[position] : kFurther;
    streams_.push_back(declaration.stream({.name = links_[position].name,
                                           .role = role.role,
                                           .mustBeWired = required_[position],
                                           .meaning = std::string(role.meaning),
                                           .capacity = queueLimit(links_[position].name)}));
  }
}

}  // namespace millrace
