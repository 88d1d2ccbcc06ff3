#include "formats/xml/xpath_tokens.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/cursor.h"
#include "formats/xml/parser.h"
#include "topology/base/text.h"

namespace millrace::xml {
namespace {

using Kind = Token::Kind;

struct Function {
  std::string_view name;
  int least;
  int most;
};

// XPath 1.0's functions, and its node tests, which are spelled like them.
constexpr Function kFunctions[] = {{"last", 0, 0},
                                   {"position", 0, 0},
                                   {"count", 1, 1},
                                   {"id", 1, 1},
                                   {"local-name", 0, 1},
                                   {"namespace-uri", 0, 1},
                                   {"name", 0, 1},
                                   {"string", 0, 1},
                                   {"concat", 2, 1000},
                                   {"starts-with", 2, 2},
                                   {"contains", 2, 2},
                                   {"substring-before", 2, 2},
                                   {"substring", 2, 3},
                                   {"substring-after", 2, 2},
                                   {"string-length", 0, 1},
                                   {"normalize-space", 0, 1},
                                   {"translate", 3, 3},
                                   {"boolean", 1, 1},
                                   {"not", 1, 1},
                                   {"true", 0, 0},
                                   {"false", 0, 0},
                                   {"lang", 1, 1},
                                   {"number", 0, 1},
                                   {"sum", 1, 1},
                                   {"floor", 1, 1},
                                   {"ceiling", 1, 1},
                                   {"round", 1, 1},
                                   {"text", 0, 0},
                                   {"node", 0, 0},
                                   {"comment", 0, 0},
                                   {"processing-instruction", 0, 1}};

bool isComparison(const Token& token) {
  return token.kind == Kind::kOperator && token.text.source().find_first_of("=<>") <= 1;
}

class Lexer {
 public:
  Lexer(Cursor& cursor, const XmlOptions& options) : cursor_(cursor), options_(options) {}

  std::vector<Token> all() {
    sequence({});
    if (tokens_.empty()) cursor_.fail("expected a path");
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (standsForValue(i)) tokens_[i].kind = Kind::kValue;
    }
    if (tokens_.size() == 1 && tokens_[0].kind == Kind::kValue) {
      throw Error{"a variable is matched as text, so it can't supply the whole path"};
    }
    return std::move(tokens_);
  }

 private:
  void add(Kind kind, std::string_view text, std::string_view prefix = {}) {
    tokens_.push_back({kind, Template(text), std::string(prefix)});
  }

  bool afterOperand() const {
    if (tokens_.empty() || tokens_.back().kind == Kind::kOperator) return false;
    const Token& last = tokens_.back();
    return last.kind != Kind::kSymbol || last.text.source().find_first_of(")].") == 0;
  }

  // Reads up to and past `closer`, and gives the number of comma-separated parts.
  int sequence(std::string_view closer) {
    const Cursor::Level level(cursor_);
    const size_t first = tokens_.size();
    int commas = 0;
    for (cursor_.skipSpace(); !cursor_.atEnd(); cursor_.skipSpace()) {
      if (cursor_.peek() == ')' || cursor_.peek() == ']') break;
      next();
      if (tokens_.back().isSymbol(",")) ++commas;
    }
    const int parts = tokens_.size() == first ? 0 : commas + 1;
    if (closer.empty()) {
      if (!cursor_.atEnd()) cursor_.fail("nothing is open for this to close");
    } else {
      cursor_.expect(closer);
      add(Kind::kSymbol, closer);
    }
    return parts;
  }

  void next() {
    const char c = cursor_.peek();
    const std::string_view rest = cursor_.rest();
    const size_t start = cursor_.position();
    if (c == '(' || c == '[') {
      add(Kind::kSymbol, cursor_.advance());
      sequence(c == '(' ? ")" : "]");
    } else if (c == '"' || c == '\'') {
      const size_t close = rest.find(c, 1);
      if (close == std::string_view::npos) cursor_.fail("the quote is never closed");
      add(Kind::kLiteral, cursor_.advance(close + 1).substr(1, close - 1));
    } else if (rest.substr(c == '.' ? 1 : 0, 1).find_first_of("0123456789") == 0) {
      cursor_.takeAnyOf("0123456789.");
      add(Kind::kNumber, cursor_.since(start));
    } else if (takeOneOf({"..", ".", "@", ",", "::"})) {
      add(Kind::kSymbol, cursor_.since(start));
    } else if (takeOneOf({"//", "/", "|", "+", "-", "=", "!=", "<=", "<", ">=", ">"}) ||
               (afterOperand() && takeOneOf({"*", "and", "or", "div", "mod"}))) {
      add(Kind::kOperator, cursor_.since(start));
    } else if (afterOperand()) {
      cursor_.fail("expected an operator");
    } else {
      name();
    }
  }

  bool takeOneOf(std::initializer_list<std::string_view> spellings) {
    return std::ranges::any_of(spellings, [&](auto spelled) { return cursor_.take(spelled); });
  }

  std::string_view word() {
    const std::string_view taken = cursor_.take("*") ? "*" : cursor_.takeWord("-.");
    if (!taken.empty()) return taken;
    cursor_.fail(cursor_.peek() == '$' ? "write a variable as ##name##" : "expected a name");
  }

  void name() {
    std::string_view prefix;
    std::string_view local = word();
    if (!cursor_.rest().starts_with("::") && cursor_.take(":")) {
      prefix = std::exchange(local, word());
      if (boundNamespace(options_, prefix).empty()) {
        throw Error{fmt::format("the prefix \"{0}\" is not bound; add Namespaces: {{{0}: ITS-URI}}",
                                prefix)};
      }
    }
    cursor_.skipSpace();
    if (cursor_.peek() == '(') return call(local);
    if (cursor_.rest().starts_with("::")) return add(Kind::kAxis, local, prefix);
    const size_t count = tokens_.size();
    const bool onAttributes = (count > 0 && tokens_.back().isSymbol("@")) ||
                              (count > 1 && (tokens_[count - 2].is(Kind::kAxis, "attribute") ||
                                             tokens_[count - 2].is(Kind::kAxis, "namespace")));
    add(onAttributes ? Kind::kAttributeName : Kind::kElementName, local, prefix);
  }

  void call(std::string_view name) {
    const auto* function = std::ranges::find(kFunctions, name, &Function::name);
    if (function == std::end(kFunctions)) {
      std::vector<std::string> names;
      for (const Function& known : kFunctions) names.emplace_back(known.name);
      throw Error{fmt::format("XPath 1.0 has no function {}(); {}", name, suggestion(name, names))};
    }
    add(Kind::kFunction, name);
    add(Kind::kSymbol, cursor_.advance());
    const int arguments = sequence(")");
    if (arguments < function->least || arguments > function->most) {
      throw Error{fmt::format("{}() can't take {} arguments", name, arguments)};
    }
  }

  // A lone variable is a name when it is a step of a path, or is compared with a constant.
  bool standsForValue(size_t i) const {
    const Token& token = tokens_[i];
    const auto& variables = token.text.variables();
    if (token.kind != Kind::kElementName || !token.prefix.empty() || variables.size() != 1 ||
        !variables[0].before.empty() || !token.text.ending().empty()) {
      return false;
    }
    if (i > 0 && (tokens_[i - 1].isStepSeparator() || tokens_[i - 1].isSymbol("::"))) return false;
    if (i + 1 == tokens_.size()) return true;
    const Token& after = tokens_[i + 1];
    if (after.isStepSeparator() || after.isSymbol("[")) return false;
    return !isComparison(after) || i + 2 == tokens_.size() ||
           (tokens_[i + 2].kind != Kind::kLiteral && tokens_[i + 2].kind != Kind::kNumber);
  }

  Cursor& cursor_;
  const XmlOptions& options_;
  std::vector<Token> tokens_;
};

std::string spellName(const Token& token, size_t position, NameForm form) {
  const std::string& local = token.text.source();
  const std::string prefix = token.prefix.empty() ? "" : token.prefix + ":";
  if (!token.text.isConstant()) {
    return fmt::format("{}*[{}name()=$v{}]", prefix, prefix.empty() ? "" : "local-", position);
  }
  if (form == NameForm::kPlain || token.kind != Kind::kElementName || !prefix.empty() ||
      local == "*") {
    return prefix + local;
  }
  if (form == NameForm::kPrefixed) return fmt::format("{}:{}", kDefaultPrefix, local);
  return fmt::format("*[name()='{}']", local);
}

}  // namespace

Result<std::vector<Token>> tokenise(std::string_view expression, const XmlOptions& options) {
  return parseWith("XPath", expression,
                   [&](Cursor& cursor) { return Lexer(cursor, options).all(); });
}

std::string spell(std::span<const Token> tokens, TokenRange range, NameForm form) {
  std::string spelled;
  for (size_t i = range.begin; i < range.end; ++i) {
    const Token& token = tokens[i];
    const std::string& text = token.text.source();
    if (token.kind == Kind::kElementName || token.kind == Kind::kAttributeName) {
      spelled += spellName(token, i, form);
    } else if (token.kind == Kind::kValue && i > 0 && tokens[i - 1].isSymbol("[") &&
               tokens[i + 1].isSymbol("]")) {
      // A position. As text it would be true of every node.
      spelled += fmt::format("number($v{})", i);
    } else if (!token.text.isConstant()) {
      spelled += fmt::format("$v{}", i);
    } else if (token.kind == Kind::kLiteral) {
      spelled += fmt::format("{0}{1}{0}", text.find('"') == std::string::npos ? '"' : '\'', text);
    } else if (token.kind == Kind::kOperator) {
      spelled += fmt::format(" {} ", text);
    } else {
      spelled += text;
    }
  }
  return spelled;
}

std::string_view boundNamespace(const XmlOptions& options, std::string_view prefix) {
  for (const auto& [bound, uri] : options.namespaces) {
    if (bound == prefix) return uri;
  }
  return prefix == "xml" ? kXmlNamespace : "";
}

}  // namespace millrace::xml
