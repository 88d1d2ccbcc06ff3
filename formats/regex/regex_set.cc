#include "formats/regex/regex_set.h"

#include <re2/set.h>

#include <numeric>

#include "formats/regex/engine_options.h"
#include "formats/regex/translation.h"

namespace millrace {

struct RegexSet::Engine {
  RE2::Set set{engineOptions(), RE2::UNANCHORED};
};

RegexSet::RegexSet(std::span<const Regex* const> regexes)
    : engine_(std::make_unique<Engine>()), all_(regexes.size()) {
  std::iota(all_.begin(), all_.end(), 0);
  bool usable = true;
  for (const Regex* regex : regexes) {
    const Result<Translation> translated = translatePerl(regex->pattern(), {.loose = true});
    usable = usable && translated && engine_->set.Add(translated->pattern, nullptr) >= 0;
  }
  if (!usable || !engine_->set.Compile()) engine_.reset();
}

RegexSet::~RegexSet() = default;

const std::vector<int>& RegexSet::candidates(std::string_view text) {
  // A set that outgrows its memory rules nothing out.
  if (!engine_) return all_;
  RE2::Set::ErrorInfo outcome{};
  engine_->set.Match({text.data(), text.size()}, &found_, &outcome);
  return outcome.kind == RE2::Set::kNoError ? found_ : all_;
}

}  // namespace millrace
