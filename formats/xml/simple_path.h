#pragma once

#include <optional>

#include "formats/xml/outline.h"
#include "formats/xml/xpath_tokens.h"

namespace millrace::xml {

// The paths that only look downwards, and so need no tree: steps joined by `/` or `//`, perhaps
// ending in `text()` or `@a`. A step is a name or `*`, perhaps with a position, and then with any
// predicates that ask for `@a`, `b` or `text()`, or compare one of those or `.` with a constant.
class SimplePath {
 public:
  static std::optional<SimplePath> recognise(std::span<const Token> tokens,
                                             const XmlOptions& options);

  // How many tokens spell the path to the records: the outermost nodes that must be complete
  // before anything can be selected from them.
  size_t recordTokens() const { return recordTokens_; }

  // A position counts siblings, which a stream does not keep.
  bool hasPositions() const { return hasPositions_; }

  // Whether the first node that it finds depends on the order of an element's attributes.
  bool seesAttributeOrder() const {
    return steps_.back().test.kind == Outline::Kind::kAttribute &&
           steps_.back().test.localName.empty();
  }

  // The positions of at most `most` matching nodes, in document order, when the element at `root`
  // is the whole document. Valid until the next call.
  const std::vector<uint32_t>& find(const Outline& outline, uint32_t root, const Message& variables,
                                    size_t most);
  // The first one's value, if the path is only names, each step's first match leads to it, and it
  // stands in the text as it is. Otherwise `data()` is null.
  std::string_view plainValue(const Outline& outline, uint32_t root) const;

 private:
  class Reader;

  struct NodeTest {
    Outline::Kind kind = Outline::Kind::kElement;
    // Empty for any name.
    std::string localName;
    // Empty for a name with no prefix.
    std::string uri;

    bool accepts(const Outline& outline, const Outline::Node& node) const;
    bool isInNamespace(const Outline& outline, const Outline::Node& node) const;
  };

  struct Predicate {
    // The orders of a node's value and the constant that satisfy it.
    enum Order : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

    NodeTest test;
    bool testsSelf = false;
    // Absent if it asks only whether there is such a node.
    std::optional<Template> written;
    std::string value;
    uint8_t orders = 0;
    // Set if the two are compared as numbers.
    std::optional<double> number;

    bool isSatisfiedBy(std::string_view text) const;
  };

  struct Step {
    NodeTest test;
    // From 1; 0 for any.
    uint32_t position = 0;
    std::vector<Predicate> predicates;
  };

  bool holds(const Predicate& predicate, const Outline& outline, uint32_t element);
  // `active` has a bit for each step that the nodes from `first` to `end` may take.
  void search(const Outline& outline, uint32_t first, uint32_t end, uint32_t active);

  std::vector<Step> steps_;
  // A bit for each step that follows `//`.
  uint32_t descendantSteps_ = 0;
  size_t recordTokens_ = 0;
  bool hasVariables_ = false;
  bool hasPositions_ = false;
  // Each step goes down one level, and only tests the node.
  bool isPlain_ = false;

  std::vector<uint32_t> found_;
  size_t most_ = 0;
  std::string scratch_;
};

}  // namespace millrace::xml
