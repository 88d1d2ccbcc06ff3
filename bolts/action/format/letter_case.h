#pragma once

#include <string>
#include <string_view>

namespace millrace {

enum class LetterCase { kAsItIs, kUpper, kLower };

// By Unicode's rules, and the same in every locale.
std::string inLetterCase(std::string_view text, LetterCase wanted);

}  // namespace millrace
