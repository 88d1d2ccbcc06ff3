#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/template.h"

namespace millrace {

// Text that remembers which of its parts came from the message. So substitutions can work on the
// values as they are, and the values still can't become markup or syntax.
class MarkedText {
 public:
  // In order of how much care a part needs.
  enum class Source : uint8_t { kDefinition, kBody, kValue };

  std::string_view view() const { return text_; }
  size_t size() const { return text_.size(); }
  void clear();

  void append(std::string_view text, Source source);
  // `part` lies within `from.view()`.
  void appendPart(const MarkedText& from, std::string_view part);

  // The source of anything that is computed from all of the text.
  Source strictestSource() const;
  bool hasDefinitionText() const;

  // Calls `visit(text, source)` for each stretch of `part`, which lies within `view()`.
  template <class Visit>
  void forEachRun(std::string_view part, Visit visit) const {
    if (part.empty()) return;
    size_t at = part.data() - text_.data();
    const size_t end = at + part.size();
    for (auto run = std::ranges::upper_bound(runs_, at, {}, &Run::end); at < end; ++run) {
      const size_t stop = std::min(run->end, end);
      visit(view().substr(at, stop - at), run->source);
      at = stop;
    }
  }

  // Escapes the values, but neither the body nor the definition's own text.
  void appendTo(std::string& out, Escape escape) const;

 private:
  struct Run {
    size_t end;
    Source source;
  };
  std::string text_;
  std::vector<Run> runs_;
};

}  // namespace millrace
