#pragma once

#include "topology/api/classes.h"
#include "topology/api/topology_builder.h"

namespace millrace {

// A topology in code, which a file names as its `topologySource`. Every worker builds it again, so
// it must come out the same each time.
class TopologySource {
 public:
  static constexpr std::string_view kKindName = "topology source";
  virtual ~TopologySource() = default;

  virtual void build(TopologyBuilder& builder) = 0;
};

// What the topology that is built into a user's program is registered as.
inline constexpr const char* kOwnTopologyClass = "the program";

// At namespace scope: `const TopologyRegistration<Words> kWords("com.example.Words");`
template <class T>
using TopologyRegistration = ClassRegistration<TopologySource, T>;

}  // namespace millrace
