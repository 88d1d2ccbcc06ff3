#include "bolts/action/format/marked_text.h"

namespace millrace {

void MarkedText::clear() {
  text_.clear();
  runs_.clear();
}

void MarkedText::append(std::string_view text, Source source) {
  if (text.empty()) return;
  text_ += text;
  if (runs_.empty() || runs_.back().source != source) runs_.push_back({0, source});
  runs_.back().end = text_.size();
}

void MarkedText::appendPart(const MarkedText& from, std::string_view part) {
  from.forEachRun(part, [this](std::string_view text, Source source) { append(text, source); });
}

MarkedText::Source MarkedText::strictestSource() const {
  return runs_.empty() ? Source::kDefinition : std::ranges::max(runs_, {}, &Run::source).source;
}

bool MarkedText::hasDefinitionText() const {
  return std::ranges::find(runs_, Source::kDefinition, &Run::source) != runs_.end();
}

void MarkedText::appendTo(std::string& out, Escape escape) const {
  forEachRun(view(), [&](std::string_view text, Source source) {
    appendEscaped(out, text, source == Source::kValue ? escape : Escape::kNone);
  });
}

}  // namespace millrace
