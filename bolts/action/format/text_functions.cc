#include "bolts/action/format/text_functions.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <cctype>
#include <charconv>

#include "bolts/action/format/replacement.h"
#include "formats/expression/evaluate.h"
#include "topology/base/text.h"
#include "topology/message/amqp_values.h"

namespace millrace::text_functions {
namespace {

using Source = MarkedText::Source;
constexpr size_t kNowhere = std::string_view::npos;

size_t findInDefinition(const MarkedText& text, std::string_view separator, size_t from) {
  size_t found = kNowhere;
  text.forEachRun(text.view().substr(from), [&](std::string_view run, Source source) {
    const size_t at = source == Source::kDefinition ? run.find(separator) : kNowhere;
    if (at != kNowhere) found = std::min<size_t>(found, run.data() + at - text.view().data());
  });
  return found;
}

// Compiling costs far more than matching, and the pattern seldom changes.
Result<const Regex*> compiled(const std::string& pattern) {
  thread_local Regex last;
  if (last.pattern() != pattern) {
    Result<Regex> regex = Regex::parse(pattern);
    if (!regex) return regex.error();
    last = *std::move(regex);
  }
  return &last;
}

}  // namespace

Result<std::string> md5(std::string_view text) {
  std::array<char, 16> digest{};
  if (EVP_Digest(text.data(), text.size(), reinterpret_cast<uint8_t*>(digest.data()), nullptr,
                 EVP_md5(), nullptr) != 1) {
    return Error{"this system's OpenSSL does not allow MD5"};
  }
  std::string hex;
  amqp::appendHex(hex, {digest.data(), digest.size()}, false);
  return hex;
}

Result<std::string> encode(std::string_view text) {
  std::string encoded;
  for (const char& c : text) {
    if (c == ' ') {
      encoded += '+';
    } else if (std::isalnum(static_cast<uint8_t>(c)) != 0 ||
               std::string_view(".-*_").find(c) != kNowhere) {
      encoded += c;
    } else {
      amqp::appendHex(encoded += '%', {&c, 1}, true);
    }
  }
  return encoded;
}

Result<std::string> decode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at] == '+' ? ' ' : text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2) {
        return Error{fmt::format("\"%{}\" is not % and two hex digits", printable(digits))};
      }
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

Result<> changeCase(const MarkedText& text, LetterCase wanted, MarkedText& out) {
  text.forEachRun(text.view(), [&](std::string_view run, Source source) {
    out.append(inLetterCase(run, wanted), source);
  });
  return {};
}

Result<> chop(const MarkedText& text, MarkedText& out) {
  out.appendPart(text, text.view().substr(0, text.size() - (text.view().ends_with('\n') ? 1 : 0)));
  return {};
}

Result<> evaluate(const MarkedText& text, MarkedText& out) {
  std::string expression;
  std::vector<std::string_view> values;
  const bool hasSyntax = text.hasDefinitionText();
  text.forEachRun(text.view(), [&](std::string_view run, Source source) {
    // Plain words and numbers can't change the structure, and may be part of a longer one.
    const bool harmless = std::ranges::all_of(
        run, [](char c) { return c == '.' || std::isalnum(static_cast<uint8_t>(c)) != 0; });
    if (source == Source::kDefinition || !hasSyntax || harmless) {
      expression += run;
    } else {
      expression += fmt::format("#{{{}}}", values.size());
      values.push_back(run);
    }
  });
  const Result<std::string> result = evaluateExpression(expression, values);
  if (!result) return result.error();
  out.append(*result, text.strictestSource());
  return {};
}

Result<> replace(const MarkedText& text, std::string_view separator, Search search,
                 MarkedText& out) {
  const std::string_view all = text.view();
  const bool hasSyntax = findInDefinition(text, separator, 0) != kNowhere;
  const auto next = [&](size_t from) {
    return hasSyntax ? findInDefinition(text, separator, from) : all.find(separator, from);
  };
  const std::string_view subject = all.substr(0, next(0));
  const size_t findAt = subject.size() + separator.size();
  const size_t findEnd = subject.size() == all.size() ? kNowhere : next(findAt);
  if (findEnd == kNowhere || findEnd == findAt) {
    out.appendPart(text, subject);
    return {};
  }
  const auto isSyntax = [&](Source source) {
    return search != Search::kEveryLiteral && (source == Source::kDefinition || !hasSyntax);
  };
  std::string pattern;
  text.forEachRun(all.substr(findAt, findEnd - findAt), [&](std::string_view run, Source source) {
    appendEscaped(pattern, run, isSyntax(source) ? Escape::kNone : Escape::kRegex);
  });
  Replacement with;
  text.forEachRun(all.substr(findEnd + separator.size()), [&](std::string_view run, Source source) {
    isSyntax(source) ? with.addSyntax(run, source) : with.addLiteral(run, source);
  });
  const Result<const Regex*> regex = compiled(pattern);
  if (!regex) return regex.error();
  return with.replace(**regex, search != Search::kFirstMatch, text, subject, out);
}

}  // namespace millrace::text_functions
