#pragma once

#include "bolts/action/format/letter_case.h"
#include "bolts/action/format/marked_text.h"

// The `:=name` computations on text.
namespace millrace::text_functions {

Result<std::string> md5(std::string_view text);
// As in an HTML form, where a space is `+`.
Result<std::string> encode(std::string_view text);
Result<std::string> decode(std::string_view text);

Result<> changeCase(const MarkedText& text, LetterCase wanted, MarkedText& out);
Result<> chop(const MarkedText& text, MarkedText& out);

// Where the definition wrote the syntax of these two, a message's values within it are only values.
Result<> evaluate(const MarkedText& text, MarkedText& out);

enum class Search { kEveryLiteral, kFirstMatch, kEveryMatch };
// `text` is the subject, what to find and what to put there, with `separator` between them.
Result<> replace(const MarkedText& text, std::string_view separator, Search search,
                 MarkedText& out);

}  // namespace millrace::text_functions
