#include "topology/config/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "topology/base/text.h"

namespace millrace {
namespace {

// A written `null` means that the key is absent. A key with nothing after it is more often a slip.
void reportBlank(const Setting& member, const Key& key, Problems& problems) {
  if (!member.text.empty() || key.typeName.find("map") != std::string::npos) return;
  problems.error(member.place,
                 "has no value; give one (in quotes if it begins with #) or remove it");
}

}  // namespace

const Setting* Given::find(std::string_view key) const {
  const Key* declared = keys_.match(key);
  if (declared == nullptr) return setting_.find(key);
  if (const Setting* found = setting_.find(declared->name)) return found;
  for (const std::string& alias : declared->aliases) {
    if (const Setting* found = setting_.find(alias)) return found;
  }
  return nullptr;
}

const Place& Given::place(std::string_view key) const {
  const Setting* member = key.empty() ? nullptr : find(key);
  return member != nullptr ? member->place : setting_.place;
}

void Given::error(std::string_view key, std::string message) const {
  problems_.error(place(key), std::move(message));
}

void Given::warn(std::string_view key, std::string message) const {
  problems_.warn(place(key), std::move(message));
}

Key& Keys::add(std::string name, std::string help) {
  return keys_.emplace_back(Key{std::move(name), std::move(help)});
}

void Keys::ignored(std::initializer_list<std::string_view> names) {
  ignored_.insert(ignored_.end(), names.begin(), names.end());
}

const Key* Keys::match(std::string_view given) const {
  const auto isGiven = [&](const std::string& name) { return sameKey(name, given); };
  for (const Key& key : keys_) {
    if (isGiven(key.name) || std::ranges::any_of(key.aliases, isGiven)) return &key;
  }
  return nullptr;
}

void Keys::read(const Setting& given, Problems& problems) const {
  std::optional<Setting> rewritten;
  if (rewrite_ != nullptr) rewrite_(rewritten.emplace(given), problems);
  const Setting& map = rewritten ? *rewritten : given;
  std::map<const Key*, const Setting*> seen;
  for (const Setting& member : map.children) {
    const Key* key = match(member.key);
    if (key == nullptr) {
      reportUnknown(member, problems);
    } else if (member.kind == Setting::Kind::kNull) {
      reportBlank(member, *key, problems);
    } else if (const auto [first, isFirst] = seen.emplace(key, &member); isFirst) {
      key->read(member, problems);
    } else {
      problems.error(member.place, fmt::format("already given on line {}; remove one of the two",
                                               first->second->place.line));
    }
  }
  for (const Key& key : keys_) {
    if (key.isRequired && !seen.contains(&key)) {
      problems.error(map.place, fmt::format("\"{}\" is missing; add it: {}", key.name, key.help));
    }
  }
}

void Keys::reportUnknown(const Setting& member, Problems& problems) const {
  const auto isMember = [&](const std::string& name) { return sameKey(name, member.key); };
  if (std::ranges::any_of(ignored_, isMember)) return;
  std::vector<std::string> names;
  names.reserve(keys_.size());
  for (const Key& key : keys_) names.push_back(key.name);
  const bool imported = member.place.file && member.place.file->imported;
  if (!nearest(member.key, names)) {
    if (const auto near = nearest(member.key, ignored_)) {
      names = {*near};
    } else if (imported) {
      return problems.warn(member.place, "unknown key, which is ignored");
    }
  }
  problems.error(member.place, "unknown key; " + suggestion(member.key, names));
}

}  // namespace millrace
