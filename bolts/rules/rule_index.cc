#include "bolts/rules/rule_index.h"

#include <algorithm>
#include <deque>
#include <map>

#include "formats/regex/regex_set.h"
#include "formats/text_table.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// Positions of filters, in order.
using Positions = std::vector<uint32_t>;

void addOnce(Positions& positions, uint32_t position) {
  if (positions.empty() || positions.back() != position) positions.push_back(position);
}

std::string sourceName(const FilterTest& test) {
  return test.onBody ? "" : "." + test.field.name().str();
}

// The filters that are filed under one header or property, or under the body.
class SourceIndex {
 public:
  explicit SourceIndex(const FilterTest& reader) : reader_(&reader) {}
  const FilterTest& reader() const { return *reader_; }

  // `byPrefix` says that the start of the regex tells it from the others well enough.
  void add(const FilterTest& test, uint32_t position, bool byPrefix) {
    const std::string& literal = test.regex.literal();
    if (!test.intervals.empty()) {
      for (const Interval& interval : test.intervals) {
        ranges_.push_back(
            {static_cast<double>(interval.low()), static_cast<double>(interval.high()), position});
      }
    } else if (test.regex.shape() == Regex::Shape::kEquals) {
      addOnce(equal_[literal], position);
      addOnce(equal_[literal + "\n"], position);
      longestEqual_ = std::max(longestEqual_, literal.size() + 1);
    } else if (byPrefix) {
      addOnce(prefixed_[literal], position);
      if (std::ranges::count(prefixSizes_, literal.size()) == 0) {
        prefixSizes_.push_back(literal.size());
      }
    } else {
      regexes_.push_back(&test.regex);
      regexPositions_.push_back(position);
    }
  }

  void finish() {
    if (regexes_.size() > kMostWithoutSet) set_ = std::make_unique<RegexSet>(regexes_);
    for (const Range& range : ranges_) bounds_.insert(bounds_.end(), {range.low, range.high});
    std::ranges::sort(bounds_);
    bounds_.erase(std::unique(bounds_.begin(), bounds_.end()), bounds_.end());
    stretches_.resize(bounds_.size() + 1);
    for (const Range& range : ranges_) {
      for (size_t i = stretchOf(range.low); i <= stretchOf(range.high); ++i) {
        addOnce(stretches_[i], range.position);
      }
    }
  }

  // Calls `consider` with lists of the filters that `value` may satisfy.
  template <class Consider>
  void pick(std::string_view value, const Consider& consider) const {
    if (value.size() <= longestEqual_) {
      if (const Positions* found = equal_.find(value)) consider(*found);
    }
    for (const size_t size : prefixSizes_) {
      if (size > value.size()) continue;
      if (const Positions* found = prefixed_.find(value.substr(0, size))) consider(*found);
    }
    if (!ranges_.empty()) {
      if (const auto number = parseNumber<double>(trim(value))) {
        consider(stretches_[stretchOf(*number)]);
      }
    }
    if (!set_) return consider(regexPositions_);
    for (const int found : set_->candidates(value)) consider({&regexPositions_[found], 1});
  }

 private:
  static constexpr size_t kMostWithoutSet = 3;
  struct Range {
    double low;
    double high;
    uint32_t position;
  };
  size_t stretchOf(double number) const {
    return std::ranges::upper_bound(bounds_, number) - bounds_.begin();
  }

  const FilterTest* reader_;
  TextTable<Positions> equal_;
  size_t longestEqual_ = 0;
  TextTable<Positions> prefixed_;
  std::vector<size_t> prefixSizes_;
  std::vector<const Regex*> regexes_;
  Positions regexPositions_;
  std::unique_ptr<RegexSet> set_;
  std::vector<Range> ranges_;
  // The intervals' bounds cut the numbers into stretches, each with the filters that touch it.
  std::vector<double> bounds_;
  std::vector<Positions> stretches_;
};

// Counts how many tests are alike, since a test that many filters share tells them apart badly.
class Popularity {
 public:
  explicit Popularity(const std::vector<const Filter*>& filters) {
    for (const Filter* filter : filters) {
      count(filter->properties);
      count(filter->patterns);
    }
  }

  bool hasRarePrefix(const FilterTest& test) {
    const Regex::Shape shape = test.regex.shape();
    if (shape == Regex::Shape::kStartsWith) return true;
    return shape == Regex::Shape::kGeneral && !test.regex.literal().empty() &&
           prefixes_[{sourceName(test), test.regex.literal()}] <= 2;
  }

  // Lower is better to file under.
  size_t cost(const FilterTest& test) {
    const bool cheap = test.regex.shape() == Regex::Shape::kEquals || hasRarePrefix(test);
    return tests_[{sourceName(test), test.written}] * 2 + (cheap ? 0 : 1) + (test.onBody ? 8 : 0);
  }

 private:
  void count(const FilterGroup& group) {
    for (const FilterGroup::Alternative& tests : group.alternatives) {
      for (const FilterTest& test : tests) {
        ++tests_[{sourceName(test), test.written}];
        ++prefixes_[{sourceName(test), test.regex.literal()}];
      }
    }
  }

  std::map<std::pair<std::string, std::string>, size_t> tests_;
  std::map<std::pair<std::string, std::string>, size_t> prefixes_;
};

struct Filing {
  std::vector<const FilterTest*> tests;
  size_t cost = SIZE_MAX;
};

// One test from each alternative; none if some alternative has no tests.
Filing chooseTests(const FilterGroup& group, Popularity& popularity) {
  Filing filing;
  size_t worst = 0;
  for (const FilterGroup::Alternative& tests : group.alternatives) {
    if (tests.empty()) return {};
    filing.tests.push_back(&*std::ranges::min_element(
        tests, {}, [&](const FilterTest& test) { return popularity.cost(test); }));
    filing.cost = worst = std::max(worst, popularity.cost(*filing.tests.back()));
  }
  return filing;
}

}  // namespace

struct RuleIndex::State {
  std::vector<const Filter*> filters;
  Positions unfiled;
  std::deque<SourceIndex> sources;
  std::vector<const SourceIndex*> readInTurn;
  // When filters test many different properties, the message's few are looked up here instead.
  TextTable<const SourceIndex*> byProperty;
  // The body is costly to search, so it is left alone if an earlier filter has matched.
  const SourceIndex* body = nullptr;
  size_t firstOnBody = SIZE_MAX;
  std::string value;
  std::string scratch;
};

RuleIndex::RuleIndex(std::vector<const Filter*> filters) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.filters = std::move(filters);
  Popularity popularity(state.filters);
  std::map<std::string, SourceIndex*> byName;
  for (uint32_t position = 0; position < state.filters.size(); ++position) {
    const Filing filing =
        std::min(chooseTests(state.filters[position]->properties, popularity),
                 chooseTests(state.filters[position]->patterns, popularity),
                 [](const Filing& a, const Filing& b) { return a.cost < b.cost; });
    if (filing.tests.empty()) state.unfiled.push_back(position);
    for (const FilterTest* test : filing.tests) {
      SourceIndex*& source = byName[sourceName(*test)];
      if (source == nullptr) source = &state.sources.emplace_back(*test);
      source->add(*test, position, popularity.hasRarePrefix(*test));
      if (test->onBody) state.firstOnBody = std::min<size_t>(state.firstOnBody, position);
    }
  }
  constexpr size_t kMostReadInTurn = 6;
  for (SourceIndex& source : state.sources) {
    source.finish();
    const Field& field = source.reader().field;
    if (source.reader().onBody) {
      state.body = &source;
    } else if (state.sources.size() <= kMostReadInTurn || field.isHeader() ||
               field.name() == "body") {
      state.readInTurn.push_back(&source);
    } else {
      state.byProperty[field.name()] = &source;
    }
  }
}

RuleIndex::~RuleIndex() = default;

size_t RuleIndex::firstMatch(const Message& message) {
  State& state = *state_;
  size_t first = state.filters.size();
  const auto consider = [&](std::span<const uint32_t> positions) {
    for (const uint32_t position : positions) {
      if (position >= first) return;
      if (state.filters[position]->matches(message, state.scratch)) first = position;
    }
  };
  for (const SourceIndex* source : state.readInTurn) {
    const std::string_view value = source->reader().field.textOrNull(message, state.value);
    if (value.data() != nullptr) source->pick(value, consider);
  }
  if (!state.byProperty.empty()) {
    for (const Entry& entry : message.properties()) {
      if (const auto* source = state.byProperty.find(entry.name)) {
        (*source)->pick(entry.value.text(state.value), consider);
      }
    }
  }
  if (!state.unfiled.empty()) consider(state.unfiled);
  if (state.firstOnBody < first) state.body->pick(bodyText(message, state.value), consider);
  return first;
}

}  // namespace millrace
