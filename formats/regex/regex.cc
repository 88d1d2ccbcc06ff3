#include "formats/regex/regex.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <cctype>
#include <mutex>

#include "formats/regex/engine_options.h"
#include "formats/regex/run_pattern.h"
#include "formats/regex/translation.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using Answer = RunPattern::Answer;

constexpr size_t kNowhere = std::string_view::npos;

// What every match starts with, given a pattern's leading literal and what follows it.
std::string requiredPrefix(std::string literal, std::string_view rest) {
  if (rest.find('|') != kNowhere || rest.starts_with("(?#") || rest.starts_with("\\Q")) return {};
  if (rest.find_first_of("?*{") != 0 && !rest.starts_with("(?")) return literal;
  // The last character may be optional.
  while (!literal.empty() && U8_IS_TRAIL(literal.back())) literal.pop_back();
  if (!literal.empty()) literal.pop_back();
  return literal;
}

}  // namespace

// The program for plain text is compiled at load, and the others when a text first needs them.
struct Regex::Programs {
  struct Program {
    std::once_flag compiled;
    std::unique_ptr<RE2> engine;
    std::vector<bool> isEndMarker;
  };

  const Program& get(TextKind kind) const {
    if (!kind.unicode && !kind.finalNewline) return programs[0];
    Program& program = programs[(kind.unicode ? 2 : 0) + (kind.finalNewline ? 1 : 0)];
    std::call_once(program.compiled, [&] { compile(program, *translatePerl(pattern, kind)); });
    return program;
  }
  static void compile(Program& program, Translation translation) {
    program.engine = std::make_unique<RE2>(translation.pattern, engineOptions());
    program.isEndMarker = std::move(translation.isEndMarker);
  }
  TextKind kindOf(std::string_view text) const {
    return {.unicode = usesWordClass && !isAscii(text),
            .finalNewline = usesEnd && text.ends_with('\n')};
  }

  Answer findByShortcut(std::string_view text, std::string_view& match) const {
    return shortcut ? shortcut->find(text, match) : Answer::kAskEngine;
  }

  std::string pattern;
  std::optional<RunPattern> shortcut;
  bool usesWordClass = false;
  bool usesEnd = false;
  mutable Program programs[4];
};

Result<Regex> Regex::parse(std::string_view pattern) {
  const auto refuse = [&](const std::string& why) {
    return Error{"bad regex \"" + excerpt(pattern, 200) + "\": " + why};
  };
  Regex regex;
  regex.pattern_ = pattern;
  std::string_view rest = pattern;
  const bool anchored = rest.starts_with('^');
  rest.remove_prefix(anchored ? 1 : 0);
  regex.literal_ = takeLiteral(rest);
  if (rest.empty()) {
    regex.shape_ = anchored ? Shape::kStartsWith : Shape::kContains;
    if (!anchored) regex.needle_ = std::make_shared<Needle>(regex.literal_);
    return regex;
  }
  if (rest == "$") {
    regex.shape_ = anchored ? Shape::kEquals : Shape::kEndsWith;
    return regex;
  }
  regex.shape_ = pattern == "." ? Shape::kAnyCharacter : Shape::kGeneral;
  regex.opening_ = requiredPrefix(std::move(regex.literal_), rest);
  regex.literal_ = anchored ? regex.opening_ : "";

  Result<Translation> translation = translatePerl(pattern, {});
  if (!translation) return refuse(translation.error().message);
  auto programs = std::make_shared<Programs>();
  programs->pattern = pattern;
  programs->usesWordClass = translation->usesWordClass;
  programs->usesEnd = translation->usesEnd;
  Programs::compile(programs->programs[0], *std::move(translation));
  const RE2* engine = programs->programs[0].engine.get();
  // Only a program that is large already can outgrow the limit in its largest form.
  constexpr int kSurelySmall = 200;
  if (engine->ok() && engine->ProgramSize() > kSurelySmall) {
    engine = programs->get({programs->usesWordClass, programs->usesEnd}).engine.get();
  }
  if (!engine->ok()) return refuse(problemOf(*engine));
  programs->shortcut = RunPattern::parse(pattern);
  if (programs->shortcut && !programs->shortcut->surrounded().empty()) {
    regex.needle_ = std::make_shared<Needle>(programs->shortcut->surrounded());
  }
  regex.programs_ = std::move(programs);
  return regex;
}

size_t Regex::groupCount() const {
  return programs_ ? programs_->programs[0].isEndMarker.size() : 0;
}

size_t Regex::findLiteral(std::string_view text, size_t from) const {
  if (shape_ == Shape::kContains) {
    const size_t found = needle_ ? needle_->findIn(text.substr(from)) : 0;
    return found != kNowhere ? from + found : kNowhere;
  }
  if (shape_ == Shape::kStartsWith) return from == 0 && text.starts_with(literal_) ? 0 : kNowhere;
  if (shape_ == Shape::kEquals) return from == 0 && search(text) ? 0 : kNowhere;
  for (const size_t newline : {text.ends_with('\n') ? 1U : 0U, 0U}) {
    const std::string_view line = text.substr(0, text.size() - newline);
    if (line.size() >= from && line.substr(from).ends_with(literal_)) {
      return line.size() - literal_.size();
    }
  }
  return kNowhere;
}

bool Regex::searchWithin(std::string_view text) const {
  if (!programs_) return findLiteral(text, 0) != kNowhere;
  if (shape_ == Shape::kAnyCharacter) return text.find_first_not_of('\n') != kNowhere;
  if (!text.starts_with(literal_)) return false;
  std::string_view match;
  const Answer answer = programs_->findByShortcut(text, match);
  if (answer != Answer::kAskEngine) return answer == Answer::kYes;
  const RE2& engine = *programs_->get(programs_->kindOf(text)).engine;
  return engine.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

// The text is known to hold `needle_`.
bool Regex::spans(std::string_view text) const {
  if (!programs_) return text == literal_;
  const std::optional<RunPattern>& shortcut = programs_->shortcut;
  const Answer answer = shortcut ? shortcut->matchesWhole(text) : Answer::kAskEngine;
  if (answer != Answer::kAskEngine) return answer == Answer::kYes;
  const RE2& engine = *programs_->get({.unicode = programs_->kindOf(text).unicode}).engine;
  return engine.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_BOTH, nullptr, 0);
}

RegexMatches::RegexMatches(const Regex& regex, std::string_view text, size_t lastGroup)
    : regex_(&regex),
      text_(text.data() != nullptr ? text : ""),
      lastGroup_(std::min(lastGroup, kMostGroups)) {
  std::fill_n(groups_, lastGroup_ + 1, Span{});
  lastGroup_ = std::min(lastGroup_, regex.groupCount());
  if (!regex.programs_) return;
  const TextKind kind = regex.programs_->kindOf(text);
  const Regex::Programs::Program& program = regex.programs_->get(kind);
  engine_ = program.engine.get();
  if (kind.finalNewline) isEndMarker_ = &program.isEndMarker;
}

bool RegexMatches::next() {
  if (from_ > text_.size()) return false;
  if (engine_ == nullptr) {
    const size_t at = regex_->findLiteral(text_, from_);
    if (at == kNowhere) return false;
    groups_[0] = {text_.data() + at, regex_->literal_.size()};
  } else if (!(isEndMarker_ != nullptr ? runEngineToFinalNewline() : runEngine())) {
    return false;
  }
  from_ = groups_[0].data + groups_[0].size - text_.data();
  if (groups_[0].size == 0) {
    ++from_;
    while (from_ < text_.size() && U8_IS_TRAIL(text_[from_])) ++from_;
  }
  return true;
}

bool RegexMatches::run(re2::StringPiece* found, size_t count) const {
  return engine_->Match({text_.data(), text_.size()}, from_, text_.size(), RE2::UNANCHORED, found,
                        static_cast<int>(count));
}

bool RegexMatches::runEngine() {
  if (lastGroup_ == 0) {
    std::string_view match;
    const Answer answer = regex_->programs_->findByShortcut(text_.substr(from_), match);
    if (answer == Answer::kYes) groups_[0] = {match.data(), match.size()};
    if (answer != Answer::kAskEngine) return answer == Answer::kYes;
    re2::StringPiece whole;
    if (!run(&whole, 1)) return false;
    groups_[0] = {whole.data(), whole.size()};
    return true;
  }
  re2::StringPiece found[kMostGroups + 1];
  if (!run(found, lastGroup_ + 1)) return false;
  for (size_t i = 0; i <= lastGroup_; ++i) groups_[i] = {found[i].data(), found[i].size()};
  return true;
}

bool RegexMatches::runEngineToFinalNewline() {
  const char* const end = text_.data() + text_.size();
  if (lastGroup_ == 0) {
    if (!runEngine()) return false;
    if (groups_[0].data + groups_[0].size != end) return true;
  }
  std::vector<re2::StringPiece> found(isEndMarker_->size() + 1);
  if (!run(found.data(), found.size())) return false;
  const char* limit = end;
  for (size_t i = 1; i < found.size(); ++i) {
    if ((*isEndMarker_)[i - 1] && found[i].data() != nullptr) limit = end - 1;
  }
  for (size_t i = 0, number = 0; number <= lastGroup_; ++i) {
    if (i > 0 && (*isEndMarker_)[i - 1]) continue;
    const char* const start = std::min(found[i].begin(), limit);
    groups_[number++] = {start, static_cast<size_t>(std::min(found[i].end(), limit) - start)};
  }
  return true;
}

void appendRegexQuoted(std::string& out, std::string_view literal) {
  for (const char c : literal) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte <= ' ' || byte == 0x7f) {
      out.append({'\\', 'x', "01234567"[byte >> 4], "0123456789abcdef"[byte & 15]});
      continue;
    }
    if (byte < 0x80 && std::isalnum(byte) == 0) out += '\\';
    out += c;
  }
}

}  // namespace millrace
