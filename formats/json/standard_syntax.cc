#include "formats/json/standard_syntax.h"

#include <rapidjson/reader.h>

#include <algorithm>

#include "topology/base/text.h"

namespace millrace::json {
namespace {

using Kind = Term::Kind;

constexpr int64_t kLargestInteger = (int64_t{1} << 53) - 1;

struct Function {
  std::string_view name;
  Kind kind;
  size_t arguments;
};

constexpr Function kFunctions[] = {{"length", Kind::kLength, 1},
                                   {"count", Kind::kCount, 1},
                                   {"value", Kind::kValue, 1},
                                   {"match", Kind::kMatch, 2},
                                   {"search", Kind::kSearch, 2}};

template <class... Terms>
Term combined(Kind kind, Terms... operands) {
  Term term{.kind = kind};
  (term.operands.push_back(std::move(operands)), ...);
  return term;
}

struct StringTaker : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, StringTaker> {
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    taken.assign(text, size);
    return true;
  }
  std::string taken;
};

class Parser {
 public:
  explicit Parser(Cursor& cursor) : cursor_(cursor) {}

  Path path() {
    Path read{.fromRoot = cursor_.advance() == "$"};
    while (true) {
      const size_t beforeSpace = cursor_.position();
      cursor_.skipSpace();
      if (cursor_.peek() != '.' && cursor_.peek() != '[') {
        cursor_.moveTo(beforeSpace);
        return read;
      }
      read.segments.push_back(segment());
    }
  }

 private:
  bool takeAfterSpace(std::string_view wanted) {
    cursor_.skipSpace();
    return cursor_.take(wanted);
  }

  Segment segment() {
    Segment read{.descendant = cursor_.take("..")};
    if ((read.descendant || !cursor_.take(".")) && cursor_.take("[")) {
      do {
        cursor_.skipSpace();
        read.selectors.push_back(selector());
      } while (takeAfterSpace(","));
      cursor_.expect("]");
    } else if (cursor_.take("*")) {
      read.selectors.push_back({.kind = Selector::Kind::kWildcard});
    } else {
      const std::string_view name = std::isdigit(cursor_.peek()) ? "" : cursor_.takeWord();
      if (name.empty()) cursor_.fail("expected a name or *; write any other key as ['key']");
      read.selectors.push_back({.name = Template(name)});
    }
    return read;
  }

  Selector selector() {
    if (cursor_.take("*")) return {.kind = Selector::Kind::kWildcard};
    if (atQuote()) return {.name = Template(string())};
    if (cursor_.take("?")) {
      Selector filter{.kind = Selector::Kind::kFilter};
      filter.condition.push_back(logical(Kind::kOr));
      return filter;
    }
    Selector read{.kind = Selector::Kind::kIndex, .start = integer()};
    if (takeAfterSpace(":")) {
      read.kind = Selector::Kind::kSlice;
      read.end = integer();
      if (takeAfterSpace(":")) read.step = integer();
    } else if (!read.start) {
      cursor_.fail("expected a 'name', an index, a slice, * or ?");
    }
    return read;
  }

  // Reads `-`, then digits with no needless zero.
  std::string_view wholePart() {
    const size_t start = cursor_.position();
    const bool negative = cursor_.take("-");
    const std::string_view digits = cursor_.takeDigits();
    if (negative && digits.empty()) cursor_.fail("expected digits");
    if (digits.size() > 1 && digits[0] == '0') cursor_.fail("a number can't begin with 0");
    return cursor_.since(start);
  }

  std::optional<Integer> integer() {
    cursor_.skipSpace();
    if (const std::string_view variable = cursor_.takeVariable(); !variable.empty()) {
      return Integer{.variable = Template(variable)};
    }
    const std::string_view digits = wholePart();
    if (digits.empty()) return std::nullopt;
    const std::optional<int64_t> value = parseNumber<int64_t>(digits);
    if (digits == "-0" || !value || *value > kLargestInteger || *value < -kLargestInteger) {
      cursor_.fail("an index must be a whole number within 2^53 of 0");
    }
    return Integer{*value};
  }

  bool atQuote() const { return cursor_.peek() == '"' || cursor_.peek() == '\''; }

  // Its escapes are JSON's, but for the quotes.
  std::string string() {
    const std::string quote(cursor_.advance());
    std::string json = "\"";
    while (!cursor_.take(quote)) {
      if (cursor_.atEnd()) cursor_.fail("expected the closing " + quote);
      if (quote == "'" && cursor_.take("\\'")) {
        json += '\'';
      } else if (quote == "'" && cursor_.rest().starts_with("\\\"")) {
        cursor_.fail("a \" needs no backslash within single quotes");
      } else {
        json += cursor_.take("\"") ? "\\\"" : cursor_.advance(cursor_.peek() == '\\' ? 2 : 1);
      }
    }
    json += '"';
    rapidjson::StringStream stream(json.c_str());
    StringTaker taker;
    if (!rapidjson::Reader().Parse(stream, taker) || !isUtf8(taker.taken)) {
      cursor_.fail("the string before this has a wrong escape or a control character");
    }
    return std::move(taker.taken);
  }

  Term logical(Kind kind) {
    Term joined{.kind = kind};
    do {
      joined.operands.push_back(kind == Kind::kOr ? logical(Kind::kAnd) : basic());
    } while (takeAfterSpace(kind == Kind::kOr ? "||" : "&&"));
    if (joined.operands.size() > 1) return joined;
    return std::move(joined.operands[0]);
  }

  Term basic() {
    const Cursor::Level level(cursor_);
    const bool negated = takeAfterSpace("!");
    Term read;
    if (takeAfterSpace("(")) {
      read = logical(Kind::kOr);
      cursor_.expect(")");
    } else {
      read = operand();
      if (!negated) read = comparison(std::move(read));
      if (read.kind < Kind::kQuery) cursor_.fail("the value before this must be compared");
    }
    if (negated) return combined(Kind::kNot, std::move(read));
    return read;
  }

  Term valued(Term term) const {
    if (term.kind < Kind::kQuery || (term.kind == Kind::kQuery && term.path.isSingular())) {
      return term;
    }
    cursor_.fail("what comes before this does not give a single value");
  }

  // Gives `left` back if no comparison follows it.
  Term comparison(Term left) {
    cursor_.skipSpace();
    for (const std::string_view sign : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!cursor_.take(sign)) continue;
      Term first = valued(std::move(left));
      Term second = valued(operand());
      if (sign[0] == '>') std::swap(first, second);
      const Kind order = sign.size() == 1 ? Kind::kLess : Kind::kAtMost;
      Term compared = combined(sign == "==" || sign == "!=" ? Kind::kEqual : order,
                               std::move(first), std::move(second));
      if (sign == "!=") return combined(Kind::kNot, std::move(compared));
      return compared;
    }
    return left;
  }

  Term operand() {
    cursor_.skipSpace();
    const char c = cursor_.peek();
    if (c == '@' || c == '$') return {.kind = Kind::kQuery, .path = path()};
    if (atQuote()) return {.type = Type::kString, .text = Template(string())};
    if (c == '-' || std::isdigit(c)) return number();
    if (const std::string_view variable = cursor_.takeVariable(); !variable.empty()) {
      return {.kind = Kind::kVariable, .text = Template(variable)};
    }
    const size_t start = cursor_.position();
    const std::string_view word = cursor_.takeWord();
    if (word == "null") return {.type = Type::kNull, .text = Template(word)};
    if (word == "true" || word == "false") return {.type = Type::kBoolean, .text = Template(word)};
    const auto* function = std::ranges::find(kFunctions, word, &Function::name);
    if (function != std::end(kFunctions)) return call(*function);
    cursor_.moveTo(start);
    cursor_.fail("expected @, $, a value, or one of length, count, match, search and value");
  }

  Term number() {
    const size_t start = cursor_.position();
    wholePart();
    if (cursor_.take(".") && cursor_.takeDigits().empty()) cursor_.fail("expected digits");
    if (cursor_.take("e") || cursor_.take("E")) {
      if (!cursor_.take("-")) cursor_.take("+");
      if (cursor_.takeDigits().empty()) cursor_.fail("expected an exponent");
    }
    return {.type = Type::kNumber, .text = Template(cursor_.since(start))};
  }

  Term call(const Function& function) {
    const Cursor::Level level(cursor_);
    cursor_.expect("(");
    Term term{.kind = function.kind};
    const bool takesNodes = function.kind == Kind::kCount || function.kind == Kind::kValue;
    for (size_t i = 1; i <= function.arguments; ++i) {
      Term argument = operand();
      if (takesNodes && argument.kind != Kind::kQuery) {
        cursor_.fail(std::string(function.name) + "() takes a query");
      }
      term.operands.push_back(takesNodes ? std::move(argument) : valued(std::move(argument)));
      cursor_.skipSpace();
      cursor_.expect(i < function.arguments ? "," : ")");
    }
    return term;
  }

  Cursor& cursor_;
};

}  // namespace

bool Path::isSingular() const {
  return std::ranges::all_of(segments, [](const Segment& segment) {
    const Selector::Kind kind = segment.selectors[0].kind;
    return !segment.descendant && segment.selectors.size() == 1 &&
           (kind == Selector::Kind::kName || kind == Selector::Kind::kIndex);
  });
}

Path readPath(Cursor& cursor) {
  Path path = Parser(cursor).path();
  if (!cursor.atEnd()) cursor.fail("expected . or [; write a key with other signs as ['key']");
  return path;
}

}  // namespace millrace::json
