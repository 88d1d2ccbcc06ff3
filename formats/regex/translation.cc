#include "formats/regex/translation.h"

#include <algorithm>
#include <cctype>

#include "formats/regex/regex.h"

namespace millrace {
namespace {

constexpr std::string_view kWord = R"(\pL\pM\p{Nd}\p{Nl}\p{Pc})";
constexpr std::string_view kNotWord = R"(\pZ\pS\pC\p{No}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po})";
constexpr std::string_view kBlank = R"(\t\p{Zs})";
constexpr std::string_view kLineBreak = R"(\n-\r\x{85}\x{2028}\x{2029})";

struct Refusal {
  std::string_view start;
  std::string_view advice;
};

constexpr std::string_view kNoRecursion =
    "recursion is not supported; select nested content with XPath or JSONPath";
constexpr std::string_view kNoBackReference =
    "a back-reference is not supported; spell out the cases, as in \"[^\"]*\"|'[^']*'";
constexpr Refusal kRefusals[] = {
    {"(?=",
     "look-ahead is not supported; match that text too, and put the part you want in a "
     "group: (a)b for a(?=b)"},
    {"(?!",
     "negative look-ahead is not supported; exclude with XJMSPropertyGroup, XPatternGroup "
     "or not=\"true\", or use a class: a(?:[^b]|$) for a(?!b)"},
    {"(?<=",
     "look-behind is not supported; match that text too, and put the part you want in a "
     "group: a(b) for (?<=a)b"},
    {"(?<!", "negative look-behind is not supported; use a class: (?:^|[^a])b for (?<!a)b"},
    {"(?>", "an atomic group is not supported; write (?:...), since matching never backtracks"},
    {"(?(", "a conditional is not supported; write each case as an alternative, with |"},
    {"(?P=", kNoBackReference},
    {"(?R", kNoRecursion},
    {"(?&", kNoRecursion},
    {"\\k", kNoBackReference},
    {"\\g", kNoBackReference},
    {"\\C", "\\C is not supported, since it can cut a character in two; write (?s:.)"},
    {"\\G", "\\G is not supported; leave it out, since each match starts after the last"},
    {"\\K", "\\K is not supported; put the part you want in a group"},
};

class Translator {
 public:
  Translator(std::string_view pattern, TextKind kind) : rest_(pattern), kind_(kind) {}

  Result<Translation> run() {
    while (!rest_.empty() && error_.empty()) step();
    if (!error_.empty()) return Error{std::string(error_)};
    return std::move(result_);
  }

 private:
  struct Flags {
    bool multiLine = false;
    bool extended = false;
  };

  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  std::string_view takeBytes(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  // Takes `end` too, and gives what came before it.
  std::string_view takeUntil(std::string_view end) {
    const std::string_view taken = takeBytes(rest_.find(end));
    take(end);
    return taken;
  }
  void write(std::string_view text) { result_.pattern += text; }

  void step() {
    for (const Refusal& refusal : kRefusals) {
      if (rest_.starts_with(refusal.start)) error_ = refusal.advice;
    }
    const bool repeats = std::string_view("*+?").find(rest_[0]) != std::string_view::npos;
    if (repeats && rest_.substr(1).starts_with('+')) {
      error_ = "a possessive quantifier is not supported; drop its +, as matching never backtracks";
    } else if (flags_.back().extended && std::isspace(static_cast<uint8_t>(rest_[0])) != 0) {
      takeBytes(1);
    } else if (flags_.back().extended && take("#")) {
      takeUntil("\n");
    } else if (take("(?#")) {
      takeUntil(")");
    } else if (take("(")) {
      openGroup();
    } else if (take(")")) {
      if (flags_.size() > 1) flags_.pop_back();
      write(")");
    } else if (take("[")) {
      characterClass();
    } else if ((!flags_.back().multiLine && take("$")) || take("\\Z")) {
      end();
    } else if (take("\\")) {
      escape(false);
    } else {
      write(takeBytes(1));
    }
  }

  void openGroup() {
    Flags flags = flags_.back();
    if (take("?<") || take("?P<")) takeUntil(">");
    if (!take("?")) {
      result_.isEndMarker.push_back(false);
      flags_.push_back(flags);
      return write("(");
    }
    std::string kept;
    bool on = true;
    for (const char flag : takeBytes(rest_.find_first_of(":)"))) {
      if (flag == '-') on = false;
      if (flag == 'm') flags.multiLine = on;
      if (flag == 'x') flags.extended = on;
      if (flag == 'U') error_ = "the flag U is not supported; \\w covers Unicode without it";
      // Java's `u` asks for Unicode case folding, which RE2 always does.
      if (flag != 'x' && flag != 'u') kept += flag;
    }
    if (kept.ends_with('-')) kept.pop_back();
    if (take(")")) {
      flags_.back() = flags;
      if (!kept.empty()) write("(?" + kept + ")");
    } else {
      flags_.push_back(flags);
      write("(?" + kept + std::string(takeBytes(1)));
    }
  }

  void end() {
    result_.usesEnd = true;
    if (rest_.starts_with("\\n") || rest_.starts_with("\\s") || rest_.starts_with('\n')) {
      error_ = "matching a newline after $ is not supported; write \\n?\\z, or (?m) for each line";
    } else if (kind_.loose) {
      write("(?:\\n?\\z)");
    } else if (kind_.finalNewline) {
      result_.isEndMarker.push_back(true);
      write("(?:\\z|(\\n)\\z)");
    } else {
      write("\\z");
    }
  }

  void characterClass() {
    write(take("^") ? "[^" : "[");
    if (take("]")) write("\\]");
    while (!rest_.empty() && !rest_.starts_with(']') && error_.empty()) {
      if (rest_.starts_with("&&[")) {
        error_ = "intersecting classes with && is not supported; list the ranges that remain";
      } else if (rest_.starts_with("[:") && rest_.find(":]") == rest_.find(']') - 1) {
        write(takeBytes(rest_.find(']') + 1));
      } else if (take("\\")) {
        escape(true);
      } else {
        write(takeBytes(1));
      }
    }
    write(takeBytes(1));
  }

  void writeSet(std::string_view members, bool negated, bool inClass) {
    if (!inClass) write(negated ? "[^" : "[");
    write(members);
    if (!inClass) write("]");
    // After a set, a hyphen is itself and starts no range.
    if (inClass && take("-")) write("\\-");
  }

  void escape(bool inClass) {
    const std::string_view letter = takeBytes(1);
    const char c = letter.empty() ? '\0' : letter[0];
    if (c == 'w' || c == 'W') result_.usesWordClass = true;
    if (c >= '1' && c <= '9' && !inClass) {
      error_ = kNoBackReference;
    } else if ((c == 'w' || c == 'W') && (kind_.unicode || kind_.loose)) {
      writeSet(c == 'W' && inClass ? kNotWord : kWord, c == 'W', inClass);
    } else if (c == 'h' || (c == 'H' && !inClass)) {
      writeSet(kBlank, c == 'H', inClass);
    } else if (c == 'v' || (c == 'V' && !inClass)) {
      writeSet(kLineBreak, c == 'V', inClass);
    } else if (c == 'R' && !inClass) {
      write("(?:\\r\\n|[" + std::string(kLineBreak) + "])");
    } else if (c == 'Q') {
      appendRegexQuoted(result_.pattern, takeUntil("\\E"));
    } else if (c == 'u') {
      write("\\x{" + std::string(takeBytes(4)) + "}");
    } else if (c == 'c' && !rest_.empty()) {
      const char control = static_cast<char>(std::toupper(takeBytes(1)[0]) ^ 0x40);
      appendRegexQuoted(result_.pattern, {&control, 1});
    } else if (c == 'e' || (c == 'b' && inClass)) {
      write(c == 'e' ? "\\x1b" : "\\x08");
    } else if (static_cast<uint8_t>(c) >= 0x80) {
      write(letter);
    } else {
      write("\\");
      write(letter);
    }
  }

  std::string_view rest_;
  TextKind kind_;
  Translation result_;
  std::vector<Flags> flags_{1};
  std::string_view error_;
};

}  // namespace

Result<Translation> translatePerl(std::string_view pattern, TextKind kind) {
  return Translator(pattern, kind).run();
}

}  // namespace millrace
