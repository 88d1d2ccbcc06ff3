#pragma once

#include <random>
#include <string>
#include <vector>

#include "formats/piece_selector.h"
#include "topology/message/message.h"

// For tests of what selects items from a document.
namespace millrace::test {

using Texts = std::vector<std::string>;

// The items, or else the one text `error: <why>`.
inline Texts textsOf(const Result<>& outcome, const Selection& selection) {
  if (!outcome) return {"error: " + outcome.error().message};
  Texts texts;
  for (size_t i = 0; i < selection.size(); ++i) texts.emplace_back(selection.view(i));
  return texts;
}

inline bool isError(const Texts& texts) {
  return texts.size() == 1 && texts[0].starts_with("error: ");
}

template <class Selects>
Texts selected(Selects& selects, const Message& message) {
  Selection selection;
  return textsOf(selects.select(message, message, selection), selection);
}

// Feeds `source` in pieces of random sizes.
inline Texts streamed(PieceSelector& selector, std::string_view source, std::mt19937& random) {
  const size_t longest = 1 + random() % 40;
  Selection selection;
  Result<> outcome;
  do {
    const std::string_view piece = source.substr(0, 1 + random() % longest);
    source.remove_prefix(piece.size());
    outcome = selector.feed(piece, source.empty(), selection);
  } while (outcome && !source.empty());
  return textsOf(outcome, selection);
}

inline Message textWith(std::string_view body,
                        const std::vector<std::pair<std::string, std::string>>& properties = {}) {
  Message message(Bytes::copy(body));
  for (const auto& [name, value] : properties) {
    message.setProperty(Bytes::copy(name), Value::string(value));
  }
  return message;
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  while (times-- > 0) all += text;
  return all;
}

}  // namespace millrace::test
