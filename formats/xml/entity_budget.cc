#include "formats/xml/entity_budget.h"

#include <algorithm>

#include "formats/xml/parser.h"
#include "topology/api/limits.h"

namespace millrace::xml {
namespace {

// Only an entity that contains itself goes deeper.
constexpr int kMostNesting = 40;
constexpr uint64_t kEndless = uint64_t{1} << 48;

}  // namespace

bool EntityBudget::isExceeded(uint64_t documentBytes) const {
  return spent_ > most(LimitKey::kEntityBytes) + 10 * documentBytes;
}

uint64_t EntityBudget::expandedSize(const xmlEntity& entity, int nesting) {
  if (const auto known = sizes_.find(&entity); known != sizes_.end()) return known->second;
  if (nesting > kMostNesting) return kEndless;
  const std::string_view text = view(entity.content);
  uint64_t size = text.size();
  for (size_t at = text.find('&'); at != text.npos && size < kEndless; at = text.find('&', at)) {
    const size_t start = at + 1;
    at = text.find_first_of("&;", start);
    const std::string name(text.substr(start, at - start));
    if (const xmlEntity* within = xmlGetDocEntity(entity.doc, chars(name))) {
      size += expandedSize(*within, nesting + 1);
    }
  }
  return sizes_[&entity] = std::min(size, kEndless);
}

}  // namespace millrace::xml
