#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct SourceFile {
  std::string path;
  // In another product's file, a key that is near no known key is only a warning.
  bool imported = false;
};

// Where something stands in a definition.
struct Place {
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  // The keys that lead to it, such as `bolts.items.Ruleset.order.XPath`.
  std::string path;

  // A path written here, made relative to this file's folder unless it is absolute.
  std::string resolve(std::string_view written) const;
};

// A node of a definition, whichever syntax it came from. Scalars keep their text.
struct Setting {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  // Its key, when it is a member of a map.
  std::string key;
  std::string text;
  // A list's items, or a map's members in order.
  std::vector<Setting> children;
  Place place;

  static Setting scalar(std::string key, std::string text, Place place);

  bool isScalar() const { return kind == Kind::kScalar; }
  bool isList() const { return kind == Kind::kList; }
  bool isMap() const { return kind == Kind::kMap; }

  // The member with one of Millrace's own keys, whatever its case, `_` and `-`.
  const Setting* find(std::string_view name) const;

  // Sets `place.path` here and below. A list item goes by its id or Name, else by its position.
  void assignPaths(const std::string& path);
};

}  // namespace millrace
