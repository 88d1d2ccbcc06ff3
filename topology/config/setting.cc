#include "topology/config/setting.h"

#include <filesystem>

#include "topology/base/text.h"

namespace millrace {

std::string Place::resolve(std::string_view written) const {
  if (!file) return std::string(written);
  return (std::filesystem::path(file->path).parent_path() / written).lexically_normal();
}

Setting Setting::scalar(std::string key, std::string text, Place place) {
  return {Kind::kScalar, std::move(key), std::move(text), {}, std::move(place)};
}

const Setting* Setting::find(std::string_view name) const {
  if (!isMap()) return nullptr;
  for (const Setting& member : children) {
    if (member.kind != Kind::kNull && sameKey(member.key, name)) return &member;
  }
  return nullptr;
}

void Setting::assignPaths(const std::string& path) {
  place.path = path;
  const std::string prefix = path.empty() ? "" : path + ".";
  for (size_t index = 0; index < children.size(); ++index) {
    Setting& child = children[index];
    const Setting* name = child.find("id") != nullptr ? child.find("id") : child.find("Name");
    if (isMap()) {
      child.assignPaths(prefix + child.key);
    } else if (name != nullptr && !name->text.empty()) {
      child.assignPaths(prefix + name->text);
    } else {
      child.assignPaths(path + "[" + std::to_string(index) + "]");
    }
  }
}

}  // namespace millrace
