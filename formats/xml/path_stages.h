#pragma once

#include <vector>

#include "formats/xml/xpath_tokens.h"

namespace millrace::xml {

// libxml2 takes quadratic time to merge the nodes of a union, or of a step such as `..` that can
// reach one node from several. So those parts of an expression are given to it one by one.
// Gives the stages of each path of the union. All but a path's first begin with `/` or `//`.
std::vector<std::vector<TokenRange>> stagesOf(std::span<const Token> tokens);

}  // namespace millrace::xml
