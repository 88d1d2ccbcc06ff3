#pragma once

#include <deque>

#include "topology/api/topology.h"

namespace millrace {

struct Draft;

// Builds a topology in code:
//
//   TopologyBuilder builder("words");
//   builder.setSpout("lines", "file", "{path: book.txt, format: lines}");
//   builder.setBolt<SplitWords>("split").parallelism(2).shuffleGrouping("lines");
//   builder.setBolt<Count>("count").parallelism(4).fieldsGrouping("split", {"body"});
//   Result<Topology> topology = builder.build();
class TopologyBuilder {
 public:
  // One component being declared. An empty stream name means the source's usual stream.
  class Declarer {
   public:
    Declarer& parallelism(uint32_t tasks);
    // The component's keys, as YAML or JSON, in which `${VARIABLE}` works as it does in a file.
    Declarer& config(std::string keys);

    Declarer& grouping(std::string from, std::string stream, Grouping grouping);
    Declarer& shuffleGrouping(std::string from, std::string stream = {});
    Declarer& fieldsGrouping(std::string from, std::vector<std::string> fields,
                             std::string stream = {});
    // By the name that a CustomGrouping is registered under.
    Declarer& customGrouping(std::string from, std::string className, std::string stream = {});

   private:
    friend class TopologyBuilder;
    struct Input {
      std::string from;
      std::string stream;
      Grouping grouping;
    };
    ComponentDefinition component_;
    std::string config_;
    std::vector<Input> inputs_;
  };

  explicit TopologyBuilder(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  TopologyConfig& config() { return config_; }

  // A registered type, by name.
  Declarer& setSpout(std::string id, std::string type, std::string config = {});
  Declarer& setBolt(std::string id, std::string type, std::string config = {});

  // A class of the caller's. Each task's instance is made from copies of the arguments.
  template <std::derived_from<Spout> T, class... Arguments>
  Declarer& setSpout(std::string id, Arguments... arguments) {
    return add(ComponentKind::kSpout, std::move(id), factoryOf<T>(std::move(arguments)...));
  }
  template <std::derived_from<Bolt> T, class... Arguments>
  Declarer& setBolt(std::string id, Arguments... arguments) {
    return add(ComponentKind::kBolt, std::move(id), factoryOf<T>(std::move(arguments)...));
  }

  // Throws a stream away: its tuples are finished, and counted as discarded.
  void discard(std::string from, std::string stream = {});

  // The error lists every mistake, one a line.
  Result<Topology> build() const;
  // For the engine: as if it were written at `place`, with `settings` as that file's `config`.
  Draft draft(const Place& place, const Setting* settings, Problems& problems) const;

 private:
  template <class T, class... Arguments>
  static ComponentFactory factoryOf(Arguments... arguments) {
    return [... kept = std::move(arguments)] { return std::make_unique<T>(kept...); };
  }
  Declarer& add(ComponentKind kind, std::string id, ComponentFactory factory,
                std::string type = {});

  std::string name_;
  TopologyConfig config_;
  std::deque<Declarer> declarers_;
  std::vector<Declarer::Input> discarded_;
};

}  // namespace millrace
