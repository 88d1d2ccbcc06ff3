#include "bolts/action/format/replacement.h"

#include <utility>

#include "formats/characters.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using Source = MarkedText::Source;

// A replacement that comes from the message could otherwise square the message's size.
constexpr size_t kMostGrowth = size_t{256} << 20;

}  // namespace

Replacement::Step& Replacement::addStep() {
  return steps_.emplace_back(
      Step{.first = std::exchange(first_, LetterCase::kAsItIs), .rest = rest_});
}

void Replacement::addLiteral(std::string_view text, Source source) {
  const bool continues = !steps_.empty() && !steps_.back().group &&
                         steps_.back().source == source && steps_.back().rest == rest_ &&
                         first_ == LetterCase::kAsItIs;
  Step& step = continues ? steps_.back() : addStep();
  step.text += text;
  step.source = source;
}

void Replacement::addSyntax(std::string_view written, Source source) {
  while (!written.empty()) {
    const std::string_view pair = written.substr(0, 2);
    const size_t digitsEnd = std::min(written.find_first_not_of("0123456789", 1), written.size());
    size_t used = 2;
    if (pair == "$&") {
      addStep().group = 0;
    } else if (written[0] == '$' && digitsEnd > 1) {
      used = digitsEnd;
      const size_t group = parseNumber<size_t>(written.substr(1, used - 1)).value_or(SIZE_MAX);
      addStep().group = group;
      lastGroup_ = std::max(lastGroup_, group);
    } else if (pair == "\\u" || pair == "\\l") {
      first_ = pair == "\\u" ? LetterCase::kUpper : LetterCase::kLower;
    } else if (pair == "\\U" || pair == "\\L") {
      rest_ = pair == "\\U" ? LetterCase::kUpper : LetterCase::kLower;
    } else if (pair == "\\E") {
      rest_ = LetterCase::kAsItIs;
    } else if (pair.size() == 2 && pair[0] == '\\') {
      addLiteral(pair.substr(1), source);
    } else {
      used = std::min(written.find_first_of("$\\", 1), written.size());
      addLiteral(written.substr(0, used), source);
    }
    written.remove_prefix(used);
  }
}

void Replacement::expand(const RegexMatches& match, const MarkedText& from, MarkedText& out) const {
  LetterCase first = LetterCase::kAsItIs;
  for (const Step& step : steps_) {
    if (step.first != LetterCase::kAsItIs) first = step.first;
    const auto add = [&](std::string_view text, Source source) {
      if (first != LetterCase::kAsItIs && !text.empty()) {
        const size_t size = sizeOfFirstCharacter(text);
        out.append(inLetterCase(text.substr(0, size), std::exchange(first, LetterCase::kAsItIs)),
                   source);
        text.remove_prefix(size);
      }
      if (step.rest == LetterCase::kAsItIs) return out.append(text, source);
      out.append(inLetterCase(text, step.rest), source);
    };
    if (!step.group) {
      add(step.text, step.source);
    } else if (*step.group <= RegexMatches::kMostGroups) {
      from.forEachRun(match.group(*step.group), add);
    }
  }
}

Result<> Replacement::replace(const Regex& regex, bool all, const MarkedText& from,
                              std::string_view part, MarkedText& out) const {
  const char* copied = part.data();
  for (RegexMatches match(regex, part, lastGroup_); match.next();) {
    out.appendPart(from, {copied, match.group().data()});
    expand(match, from, out);
    copied = match.group().data() + match.group().size();
    if (out.size() > from.size() + kMostGrowth) return Error{"it adds more than 256 MB"};
    if (!all) break;
  }
  out.appendPart(from, {copied, part.data() + part.size()});
  return {};
}

}  // namespace millrace
