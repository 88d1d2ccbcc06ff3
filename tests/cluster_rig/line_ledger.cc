#include "tests/cluster_rig/line_ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace::test {

LineLedger::LineLedger(std::string name, Shape shape)
    : name_(std::move(name)), shape_(std::move(shape)) {
  for (const size_t lines : shape_) {
    outputsBefore_.push_back(outputsBefore_.back() + std::max<size_t>(lines, 1));
  }
}

Message LineLedger::send() {
  const size_t number = sent();
  const size_t outputs = std::max<size_t>(linesOf(number), 1);
  entries_.push_back({.missing = static_cast<uint8_t>(outputs)});
  ids_.resize(ids_.size() + outputs);
  std::string body;
  for (size_t line = 0; line < outputs; ++line) body += fmt::format("{}.{}\n", number, line);
  Message message(Bytes::copy(body));
  Headers& headers = message.editHeaders();
  headers.messageId = Bytes::copy(fmt::format("ID:{}-{}", name_, number));
  headers.type = Bytes::literal(linesOf(number) > 0 ? "lines" : "other");
  return message;
}

std::optional<LineLedger::Place> LineLedger::placeOf(std::string_view body) const {
  const size_t dot = body.find('.');
  if (dot == std::string_view::npos) return std::nullopt;
  const auto number = parseNumber<size_t>(body.substr(0, dot));
  const auto line = parseNumber<size_t>(body.substr(dot + 1, body.find('\n') - dot - 1));
  if (!number || !line || *number >= sent()) return std::nullopt;
  return Place{*number, *line};
}

void LineLedger::noteLine(const Message& line) {
  const std::optional<Place> place = placeOf(line.body());
  if (place && place->line < linesOf(place->number)) {
    arrive(*place, line.headers().messageId);
  } else {
    noteStray(line);
  }
}

void LineLedger::noteDeadLetter(const Message& letter) {
  const std::optional<Place> place = placeOf(letter.body());
  if (!place || place->line != 0) {
    noteStray(letter);
  } else if (linesOf(place->number) == 0) {
    arrive(*place, letter.headers().messageId);
  } else if (!std::exchange(entries_[place->number].deadLettered, true)) {
    ++counts_.healthyDeadLetters;
  }
}

void LineLedger::noteHeld(const Message& message) {
  if (const std::optional<Place> place = placeOf(message.body())) {
    entries_[place->number].held = true;
  }
}

void LineLedger::noteStray(const Message& message) {
  constexpr size_t kMostShown = 10;
  if (++counts_.strays > kMostShown) return;
  std::string line;
  appendJsonLine(line, message);
  fmt::print(stderr, "{} has a stray: {}", name_, line);
}

void LineLedger::arrive(Place place, std::string_view id) {
  uint64_t& first = ids_[place.number / shape_.size() * outputsBefore_.back() +
                         outputsBefore_[place.number % shape_.size()] + place.line];
  const uint64_t hash = std::max<uint64_t>(std::hash<std::string_view>()(id), 1);
  if (first != 0) {
    ++counts_.duplicates;
    if (first != hash) ++counts_.wrongIds;
    return;
  }
  first = hash;
  ++counts_.outputs;
  if (--entries_[place.number].missing == 0) ++finished_;
  while (oldestOpen_ < sent() && entries_[oldestOpen_].missing == 0) ++oldestOpen_;
}

LineLedger::Outcome LineLedger::outcome() const {
  Outcome outcome = counts_;
  outcome.messages = sent();
  outcome.finished = finished_;
  outcome.lostLines = ids_.size() - counts_.outputs;
  for (const Entry& entry : entries_) {
    if (!entry.confirmed) continue;
    ++outcome.confirmed;
    if (entry.missing > 0 && !entry.deadLettered) ++(entry.held ? outcome.held : outcome.lost);
  }
  std::vector<uint64_t> ids = ids_;
  std::erase(ids, 0);
  std::ranges::sort(ids);
  outcome.wrongIds += std::ranges::unique(ids).size();
  return outcome;
}

}  // namespace millrace::test
