#include "formats/xml/path_stages.h"

namespace millrace::xml {
namespace {

using Kind = Token::Kind;

bool canRepeatNodes(const Token& separator, const Token& step) {
  return separator.is(Kind::kOperator, "//") || step.isSymbol("..") ||
         (step.kind == Kind::kAxis && !step.is(Kind::kAxis, "child") &&
          !step.is(Kind::kAxis, "attribute"));
}

}  // namespace

std::vector<std::vector<TokenRange>> stagesOf(std::span<const Token> tokens) {
  std::vector<std::vector<TokenRange>> paths{{{0, 0}}};
  int depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.isSymbol("(") || token.isSymbol("[")) ++depth;
    if (token.isSymbol(")") || token.isSymbol("]")) --depth;
    // A namespace node lives only as long as the result that holds it.
    if (token.is(Kind::kAxis, "namespace")) return {{{0, tokens.size()}}};
    if (depth == 0 && token.kind == Kind::kOperator) {
      std::vector<TokenRange>& stages = paths.back();
      if (token.is(Kind::kOperator, "|")) {
        paths.push_back({{at + 1, at + 1}});
        continue;
      }
      if (!token.isStepSeparator() || (at + 1 == tokens.size())) return {{{0, tokens.size()}}};
      if (at > stages.back().begin &&
          (stages.size() > 1 || canRepeatNodes(token, tokens[at + 1]))) {
        stages.push_back({at, at});
      }
    }
    paths.back().back().end = at + 1;
  }
  return paths;
}

}  // namespace millrace::xml
