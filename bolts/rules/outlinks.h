#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/api/component.h"
#include "topology/config/value_types.h"

namespace millrace {

// The slots of a link that one writer may use. A length of 0 is all of them.
struct Partition {
  static constexpr std::string_view kTypeName = "\"offset,length\"";
  static Result<Partition> parse(std::string_view text);

  uint32_t offset = 0;
  uint32_t length = 0;
  bool operator==(const Partition& other) const = default;
};

struct OutLink {
  std::string name;
  std::optional<uint32_t> capacity;
  std::optional<Partition> partition;
  Place place;

  void describe(Keys& keys);
};

// A name, or a map.
template <>
struct ValueType<OutLink> : PlainValueType {
  static void describeNested(Keys& keys);
  static constexpr auto kDescribeNested = &describeNested;
  static std::string name() { return "name or map"; }
  static void read(const Setting& setting, OutLink& link, Problems& problems);
};

// A node's streams. The first four have their roles by position, whatever their names.
class OutLinks {
 public:
  enum Position : size_t { kDone, kBypass, kFailure, kNoHit };

  void describe(Keys& keys);
  // Checks the list, and completes it if it is too short.
  void check(const Given& given);

  // By its exact name, else ignoring case.
  std::optional<size_t> find(std::string_view name) const;
  std::vector<std::string> names() const;
  const OutLink& operator[](size_t position) const { return links_[position]; }
  void requireWired(size_t position) { required_[position] = true; }

  void declare(Declaration& declaration);
  StreamId stream(size_t position) const { return streams_[position]; }

 private:
  uint32_t queueLimit(std::string_view name) const;

  std::vector<OutLink> links_;
  std::optional<uint32_t> nodeCapacity_;
  std::vector<bool> required_;
  std::vector<StreamId> streams_;
};

}  // namespace millrace
