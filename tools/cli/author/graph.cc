#include <fmt/format.h>

#include "tools/cli/definition.h"
#include "tools/cli/verb.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

std::string describeComponent(const ComponentDefinition& component) {
  return fmt::format("{} ({}{})", component.id, component.typeName,
                     component.parallelism > 1 ? fmt::format(" x{}", component.parallelism) : "");
}

std::string describeEdge(const Edge& edge) {
  const auto& [type, fields, className, argument] = edge.grouping;
  if (type == GroupingType::kCustom) return edge.origin.stream + ", " + className;
  if (type == GroupingType::kShuffle) return edge.origin.stream;
  return fmt::format("{}, {}{}{}", edge.origin.stream, ValueType<GroupingType>::show(type),
                     fields.empty() ? "" : " by ", fmt::join(fields, " "));
}

void drawText(const Topology& topology) {
  for (uint32_t index = 0; index < topology.components.size(); ++index) {
    fmt::print("{}\n", printable(describeComponent(topology.components[index])));
    for (const Edge& edge : topology.edges) {
      if (edge.from != index) continue;
      fmt::print(
          "  --{}--> {}\n", printable(describeEdge(edge)),
          edge.to == Edge::kDiscard ? "discard" : printable(topology.components[edge.to].id));
    }
  }
}

// A graph language. Nodes go by number, so that names appear only in labels.
struct Syntax {
  std::string_view start;
  std::string_view node;
  std::string_view edge;
  std::string_view end;
  // How it writes a character by its number.
  std::string_view character;
};

constexpr Syntax kDot{"digraph {\n  rankdir=LR\n  node [shape=box]\n", "  n{} [label=\"{}\"]\n",
                      "  n{0} -> n{1} [label=\"{2}\"]\n", "}\n", "&#{};"};
constexpr Syntax kMermaid{"flowchart LR\n", "  n{}[\"{}\"]\n", "  n{0} -->|\"{2}\"| n{1}\n", "",
                          "#{};"};

void draw(const Topology& topology, const Syntax& syntax) {
  const auto label = [&](const std::string& text) {
    std::string escaped;
    for (const char letter : printable(text)) {
      const bool special = std::string_view("\"\\&#<>`%").find(letter) != std::string_view::npos;
      escaped +=
          special ? fmt::format(fmt::runtime(syntax.character), int{letter}) : std::string{letter};
    }
    return escaped;
  };
  fmt::print("{}", syntax.start);
  size_t nodes = 0;
  for (const ComponentDefinition& component : topology.components) {
    fmt::print(fmt::runtime(syntax.node), nodes++, label(describeComponent(component)));
  }
  for (const Edge& edge : topology.edges) {
    const size_t to = edge.to == Edge::kDiscard ? nodes++ : edge.to;
    if (edge.to == Edge::kDiscard) fmt::print(fmt::runtime(syntax.node), to, "discard");
    fmt::print(fmt::runtime(syntax.edge), edge.from, to, label(describeEdge(edge)));
  }
  fmt::print("{}", syntax.end);
}

class Graph final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_, "The topology.");
    arguments.optional("--format", &format_, "text (the default), dot or mermaid.");
  }

  ExitStatus run() override {
    const bool asText = sameKey(format_, "text");
    if (!asText && !sameKey(format_, "dot") && !sameKey(format_, "mermaid")) {
      return complain(ExitStatus::kWrongCall, "--format must be text, dot or mermaid");
    }
    const std::optional<Topology> topology = readTopologyFile(file_);
    if (!topology) return ExitStatus::kWrongCall;
    asText ? drawText(*topology) : draw(*topology, sameKey(format_, "dot") ? kDot : kMermaid);
    return ExitStatus::kSuccess;
  }

 private:
  std::string file_;
  std::string format_ = "text";
};

const VerbRegistration<Graph> kGraph("graph", "Draws a topology, as text, DOT or Mermaid.");

}  // namespace
}  // namespace millrace
