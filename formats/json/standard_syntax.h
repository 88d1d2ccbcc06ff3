#pragma once

#include <optional>
#include <vector>

#include "formats/cursor.h"
#include "formats/json/document.h"
#include "formats/json/i_regexp.h"
#include "formats/template.h"

// The parts of an RFC 9535 query, named as there.
namespace millrace::json {

struct Term;

// A whole number, or a variable that gives one.
struct Integer {
  int64_t value = 0;
  std::optional<Template> variable;
};

struct Selector {
  enum class Kind : uint8_t { kName, kWildcard, kIndex, kSlice, kFilter };

  Kind kind = Kind::kName;
  Template name;
  // An index is in `start`.
  std::optional<Integer> start, end, step;
  // One, for a filter.
  std::vector<Term> condition;
};

struct Segment {
  bool descendant = false;
  std::vector<Selector> selectors;
};

struct Path {
  bool fromRoot = true;
  std::vector<Segment> segments;

  // Whether it can give at most one node.
  bool isSingular() const;
};

// A part of a filter.
struct Term {
  enum class Kind : uint8_t {
    // These have a value.
    kLiteral,
    // A variable outside quotes: a number, true, false or null if it spells one, else a string.
    kVariable,
    kLength,
    kCount,
    kValue,
    // This has a value if it is singular, and is true if it gives a node.
    kQuery,
    // These are true or false.
    kMatch,
    kSearch,
    kNot,
    kAnd,
    kOr,
    kEqual,
    kLess,
    kAtMost
  };

  Kind kind = Kind::kLiteral;
  Type type = Type::kNull;
  Template text;
  Path path;
  std::vector<Term> operands;

  // What it last gave, if that is the same throughout a document, and in which run.
  uint64_t run = 0;
  std::string filled;
  std::vector<const Node*> nodes;
  IRegexp pattern;
};

Path readPath(Cursor& cursor);

}  // namespace millrace::json
