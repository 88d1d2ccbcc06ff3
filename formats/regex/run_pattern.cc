#include "formats/regex/run_pattern.h"

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "topology/base/same_name.h"

namespace millrace {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kAscii = 128;
constexpr size_t kBlock = sizeof(ByteBlock);

bool isHigh(char byte) {
  return static_cast<uint8_t>(byte) >= kAscii;
}

bool startsWithEscapedMark(std::string_view pattern) {
  return pattern.size() > 1 && pattern[0] == '\\' &&
         std::ispunct(static_cast<uint8_t>(pattern[1])) != 0;
}

[[gnu::always_inline]] inline bool takePrefix(std::string_view& pattern, std::string_view prefix) {
  const bool found = sameName(pattern.substr(0, prefix.size()), prefix);
  if (found) pattern.remove_prefix(prefix.size());
  return found;
}

// `ranges` is pairs of a first and a last character.
void addRanges(std::string_view ranges, std::array<bool, 256>& takes) {
  for (; !ranges.empty(); ranges.remove_prefix(2)) {
    std::fill(takes.begin() + ranges[0], takes.begin() + ranges[1] + 1, true);
  }
}

bool takeNamedClass(std::string_view& pattern, std::array<bool, 256>& takes) {
  const bool word = takePrefix(pattern, "\\w");
  if (!word && !takePrefix(pattern, "\\d")) return false;
  addRanges(word ? "09AZaz__" : "09", takes);
  return true;
}

// One member of a class in brackets. Any form but the plainest is refused.
bool takeMember(std::string_view& pattern, std::array<bool, 256>& takes) {
  if (takeNamedClass(pattern, takes)) return true;
  const auto isAlnum = [&](size_t at) {
    return at < pattern.size() && !isHigh(pattern[at]) && std::isalnum(pattern[at]) != 0;
  };
  if (isAlnum(0) && isAlnum(2) && pattern[1] == '-' && pattern[0] <= pattern[2]) {
    addRanges(std::string{pattern[0], pattern[2]}, takes);
    pattern.remove_prefix(3);
    return true;
  }
  if (startsWithEscapedMark(pattern)) {
    pattern.remove_prefix(1);
  } else if (pattern.empty() || isHigh(pattern[0]) || pattern.find_first_of("\\[]-") == 0) {
    return false;
  }
  takes[pattern[0]] = true;
  pattern.remove_prefix(1);
  return true;
}

}  // namespace

std::string takeLiteral(std::string_view& pattern) {
  std::string literal;
  while (!pattern.empty()) {
    const bool escaped = startsWithEscapedMark(pattern);
    if (!escaped && std::string_view("\\^$.|?*+()[{").find(pattern[0]) != kNowhere) break;
    literal += pattern[escaped ? 1 : 0];
    pattern.remove_prefix(escaped ? 2 : 1);
  }
  return literal;
}

bool RunPattern::takeClass(std::string_view& pattern, Run& run) {
  if (takeNamedClass(pattern, run.takes)) return true;
  bool negated = true;
  if (takePrefix(pattern, ".")) {
    run.takes['\n'] = true;
  } else if (takePrefix(pattern, "[")) {
    negated = takePrefix(pattern, "^");
    do {
      if (!takeMember(pattern, run.takes)) return false;
    } while (!takePrefix(pattern, "]"));
  } else {
    return false;
  }
  if (!negated) return true;
  if (std::ranges::count(run.takes, true) == 1) {
    run.onlyStop = static_cast<char>(std::ranges::find(run.takes, true) - run.takes.begin());
  }
  for (size_t byte = 0; byte < kAscii; ++byte) run.takes[byte] = !run.takes[byte];
  return true;
}

std::optional<RunPattern> RunPattern::parse(std::string_view pattern) {
  RunPattern parsed;
  const bool hasWildEnds = pattern.starts_with(".*") && pattern.ends_with(".*");
  parsed.opening_ = Needle(takeLiteral(pattern));
  bool givesBack = false;
  while (!pattern.empty()) {
    Run& run = parsed.runs_.emplace_back();
    if (!takeClass(pattern, run)) return std::nullopt;
    run.least = takePrefix(pattern, "*") ? 0 : 1;
    run.repeats = run.least == 0 || takePrefix(pattern, "+");
    run.then = takeLiteral(pattern);
    givesBack |= run.repeats && !run.then.empty() && run.takes[static_cast<uint8_t>(run.then[0])];
  }
  const std::vector<Run>& runs = parsed.runs_;
  parsed.surroundsLiteral_ = hasWildEnds && runs.size() == 2 && runs[1].onlyStop == '\n' &&
                             runs[1].least == 0 && runs[1].then.empty() &&
                             runs[0].then.find('\n') == kNowhere;
  // A run that takes the literal after it would fail every first try.
  if (runs.empty() || (givesBack && !parsed.surroundsLiteral_)) return std::nullopt;
  return parsed;
}

[[gnu::always_inline]] inline size_t RunPattern::Run::lengthIn(std::string_view text) const {
  if (!repeats) text = text.substr(0, 1);
  size_t length = 0;
  if (onlyStop) {
    const ByteBlock stop = blockOf(*onlyStop);
    for (; length + kBlock <= text.size(); length += kBlock) {
      const ByteBlock block = blockAt(text.data() + length);
      // A byte above ASCII has the bit that a comparison sets.
      if (const uint32_t stops = maskOf((block == stop) | block))
        return length + std::countr_zero(stops);
    }
  }
  while (length < text.size() && takes[static_cast<uint8_t>(text[length])]) ++length;
  return length;
}

size_t RunPattern::matchAtStart(std::string_view text) const {
  std::string_view rest = text.substr(opening_.text().size());
  for (const Run& run : runs_) {
    const size_t length = run.lengthIn(rest);
    rest.remove_prefix(length);
    if (length < run.least || (!rest.empty() && isHigh(rest[0])) || !takePrefix(rest, run.then)) {
      return kNowhere;
    }
  }
  return text.size() - rest.size();
}

RunPattern::Answer RunPattern::find(std::string_view text, std::string_view& match) const {
  size_t start = opening_.findIn(text);
  if (start == kNowhere) return Answer::kNo;
  if (const Run& first = runs_.front(); opening_.text().empty() && first.least > 0) {
    while (start < text.size() && !first.takes[static_cast<uint8_t>(text[start])] &&
           !isHigh(text[start])) {
      ++start;
    }
    if (start == text.size()) return Answer::kNo;
  }
  const size_t length = matchAtStart(text.substr(start));
  if (length == kNowhere) return Answer::kAskEngine;
  match = text.substr(start, length);
  return Answer::kYes;
}

RunPattern::Answer RunPattern::matchesWhole(std::string_view text) const {
  if (surroundsLiteral_) {
    return runs_[0].lengthIn(text) == text.size() ? Answer::kYes : Answer::kAskEngine;
  }
  if (!text.starts_with(opening_.text())) return Answer::kNo;
  return matchAtStart(text) == text.size() ? Answer::kYes : Answer::kAskEngine;
}

}  // namespace millrace
