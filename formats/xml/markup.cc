#include "formats/xml/markup.h"

#include <algorithm>
#include <vector>

#include "formats/regex/needle.h"
#include "topology/base/same_name.h"

namespace millrace::xml {
namespace {

std::string_view escapeOf(char c, Within within) {
  if (static_cast<unsigned char>(c) > '>') return {};
  const bool attribute = within == Within::kAttribute;
  switch (c) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '\r': return "&#13;";
    case '"': return attribute ? "&quot;" : "";
    case '\n': return attribute ? "&#10;" : "";
    case '\t': return attribute ? "&#9;" : "";
    default: return {};
  }
}

bool mentions(std::string_view markup, std::string_view prefix) {
  const Needle prefixed(std::string(prefix) + ':');
  // The first byte is only ever the one before a prefix.
  for (size_t before = 0; !markup.empty(); markup.remove_prefix(before + 1)) {
    before = prefixed.findIn(markup.substr(1));
    if (before == std::string_view::npos) break;
    const auto letter = static_cast<unsigned char>(markup[before]);
    if (!std::isalnum(letter) && letter != '_') return true;
  }
  return false;
}

}  // namespace

void appendEscaped(std::string& out, std::string_view plain, Within within) {
  size_t start = 0;
  for (size_t at = 0; at < plain.size(); ++at) {
    const std::string_view escape = escapeOf(plain[at], within);
    if (escape.empty()) continue;
    out.append(plain, start, at - start).append(escape);
    start = at + 1;
  }
  out.append(plain, start);
}

void appendInherited(std::string& out, std::string_view markup, std::span<const Binding> scope,
                     size_t own) {
  static thread_local std::vector<Binding> needed;
  needed.clear();
  for (size_t i = own; i < scope.size(); ++i) {
    const auto& [prefix, uri] = scope[i];
    if (uri.empty() || (!prefix.empty() && !mentions(markup, prefix))) continue;
    const auto hides = [&](const Binding& inner) {
      return sameName(inner.prefix, scope[i].prefix);
    };
    if (std::ranges::none_of(scope.first(i), hides)) needed.push_back(scope[i]);
  }
  std::ranges::sort(needed, {}, &Binding::prefix);
  for (const auto& [prefix, uri] : needed) {
    out.append(prefix.empty() ? " xmlns" : " xmlns:").append(prefix).append("=\"");
    appendEscaped(out, uri, Within::kAttribute);
    out += '"';
  }
}

}  // namespace millrace::xml
