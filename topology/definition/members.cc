#include "topology/definition/members.h"

#include "topology/base/text.h"

namespace millrace {

Setting* findMember(Setting& map, std::string_view key) {
  return const_cast<Setting*>(map.find(key));
}

std::optional<Setting> takeMember(Setting& map, std::string_view key) {
  if (!map.isMap()) return std::nullopt;
  std::erase_if(map.children, [&](const Setting& member) {
    return member.kind == Setting::Kind::kNull && sameKey(member.key, key);
  });
  Setting* member = findMember(map, key);
  if (member == nullptr) return std::nullopt;
  Setting taken = std::move(*member);
  map.children.erase(map.children.begin() + (member - map.children.data()));
  return taken;
}

Setting& ensureMember(Setting& map, const std::string& key, Setting::Kind kind) {
  if (Setting* member = findMember(map, key)) return *member;
  return map.children.emplace_back(Setting{.kind = kind, .key = key, .place = map.place});
}

void addMember(Setting& map, std::string key, Setting value) {
  if (map.find(key) != nullptr) return;
  value.key = std::move(key);
  map.children.push_back(std::move(value));
}

std::string textAt(const Setting& map, std::string_view key) {
  const Setting* member = map.find(key);
  return member != nullptr ? member->text : "";
}

std::vector<Setting> itemsAt(const Setting& map, std::string_view key) {
  const Setting* member = map.find(key);
  if (member == nullptr) return {};
  return member->isList() ? member->children : std::vector{*member};
}

}  // namespace millrace
