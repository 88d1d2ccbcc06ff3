#include "formats/regex/regex_set.h"

#include <re2/set.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "formats/regex/engine_options.h"
#include "formats/regex/literal_set.h"
#include "formats/regex/translation.h"

namespace millrace {
namespace {

// Up to here, trying each is faster than a pass of RE2::Set over the whole text.
constexpr size_t kMostUnfiltered = 2;
constexpr size_t kMostWithOneHead = 16;

// Null unless the texts that the regexes open with tell all but a few apart. Those go in `others`.
std::unique_ptr<LiteralSet> setOfOpenings(std::span<const Regex* const> regexes,
                                          std::vector<int>& others) {
  if (regexes.size() <= kMostUnfiltered) return nullptr;
  std::vector<size_t> sizes(regexes.size());
  std::ranges::transform(regexes, sizes.begin(),
                         [](const Regex* regex) { return regex->opening().size(); });
  std::ranges::sort(sizes);
  const size_t headSize = sizes[kMostUnfiltered];
  if (headSize < LiteralSet::kShortest) return nullptr;
  std::map<std::string_view, size_t> withHead;
  std::map<std::string_view, size_t> withOpening;
  std::vector<LiteralSet::Literal> literals;
  for (int position = 0; position < std::ssize(regexes); ++position) {
    const std::string_view opening = regexes[position]->opening();
    if (++withHead[opening.substr(0, headSize)] > kMostWithOneHead ||
        ++withOpening[opening] > kMostUnfiltered)
      return nullptr;
    if (opening.size() < headSize) {
      others.push_back(position);
    } else {
      literals.push_back({std::string(opening), position});
    }
  }
  return std::make_unique<LiteralSet>(std::move(literals), headSize);
}

}  // namespace

struct RegexSet::Engine {
  RE2::Set set{engineOptions(), RE2::UNANCHORED};
};

RegexSet::RegexSet(std::span<const Regex* const> regexes) {
  literals_ = setOfOpenings(regexes, others_);
  if (literals_) return;
  others_.resize(regexes.size());
  std::iota(others_.begin(), others_.end(), 0);
  engine_ = std::make_unique<Engine>();
  bool usable = true;
  for (const Regex* regex : regexes) {
    const Result<Translation> translated = translatePerl(regex->pattern(), {.loose = true});
    usable = usable && translated && engine_->set.Add(translated->pattern, nullptr) >= 0;
  }
  if (!usable || !engine_->set.Compile()) engine_.reset();
}

RegexSet::~RegexSet() = default;

const std::vector<int>& RegexSet::candidates(std::string_view text) {
  if (literals_) {
    found_ = others_;
    literals_->findIn(text, found_);
    return found_;
  }
  // A set that outgrows its memory rules nothing out.
  if (!engine_) return others_;
  RE2::Set::ErrorInfo outcome{};
  engine_->set.Match({text.data(), text.size()}, &found_, &outcome);
  return outcome.kind == RE2::Set::kNoError ? found_ : others_;
}

}  // namespace millrace
