#pragma once

#include <concepts>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "topology/base/clock.h"
#include "topology/base/result.h"
#include "topology/config/problems.h"

namespace millrace {

class Keys;

// How one C++ type is read from a definition. value_types.h has the ones that are built in.
template <class T>
struct ValueType;

// One key of a component's config. Parsing, validation and the docs all come from it.
struct Key {
  std::string name;
  std::string help;
  std::string typeName;
  std::string defaultText;
  std::vector<std::string> aliases;
  bool isRequired = false;
  std::function<void(const Setting&, Problems&)> read;
  // Declares the keys of a nested section, for the docs.
  void (*describeNested)(Keys&) = nullptr;

  Key& alias(std::string other) {
    aliases.push_back(std::move(other));
    return *this;
  }
};

// A map that has been read, for checks that involve more than one key.
class Given {
 public:
  Given(const Setting& setting, const Keys& keys, Problems& problems)
      : setting_(setting), keys_(keys), problems_(problems) {}

  // By its declared name, under whichever spelling it was given.
  const Setting* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  // The key's place, or the map's when the key is absent.
  const Place& place(std::string_view key = {}) const;
  void error(std::string_view key, std::string message) const;
  void warn(std::string_view key, std::string message) const;
  Problems& problems() const { return problems_; }

 private:
  const Setting& setting_;
  const Keys& keys_;
  Problems& problems_;
};

// The keys that a component or a nested section takes, each bound to the member that receives it.
// A member's initial value is the key's default. Include value_types.h to declare keys.
class Keys {
 public:
  template <class T>
  Key& optional(std::string name, T& member, std::string help) {
    Key& key = add(std::move(name), std::move(help));
    key.typeName = ValueType<T>::name();
    key.defaultText = ValueType<T>::show(member);
    key.read = [&member](const Setting& setting, Problems& problems) {
      ValueType<T>::read(setting, member, problems);
    };
    key.describeNested = ValueType<T>::kDescribeNested;
    return key;
  }

  template <class T>
  Key& required(std::string name, T& member, std::string help) {
    Key& key = optional(std::move(name), member, std::move(help));
    key.isRequired = true;
    return key;
  }

  // Keys that are accepted, with any value, and have no effect.
  void ignored(std::initializer_list<std::string_view> names);

  // For a format in which one key refers to another: `rewrite` edits a copy of the map, and that
  // is what is read.
  void rewriteFirst(void (*rewrite)(Setting& map, Problems& problems)) { rewrite_ = rewrite; }

  // Reads a map into the members, reporting every unknown, missing or wrong key.
  void read(const Setting& given, Problems& problems) const;

  const std::deque<Key>& all() const { return keys_; }
  const std::vector<std::string>& ignoredNames() const { return ignored_; }
  const Key* match(std::string_view given) const;

 private:
  Key& add(std::string name, std::string help);
  void reportUnknown(const Setting& member, Problems& problems) const;

  std::deque<Key> keys_;
  std::vector<std::string> ignored_;
  void (*rewrite_)(Setting&, Problems&) = nullptr;
};

}  // namespace millrace
