#pragma once

#include <libxml/entities.h>

#include <cstdint>
#include <unordered_map>

namespace millrace::xml {

// Works out what a document's entities would expand to, before libxml2 expands them. Its own check
// counts an entity's text as written, and so misses a large one that is used through a small one.
class EntityBudget {
 public:
  // For each use in the document itself, which covers the entities within it.
  void charge(const xmlEntity& entity) { spent_ += expandedSize(entity, 0); }
  bool isExceeded(uint64_t documentBytes) const;

 private:
  uint64_t expandedSize(const xmlEntity& entity, int nesting);

  std::unordered_map<const xmlEntity*, uint64_t> sizes_;
  uint64_t spent_ = 0;
};

}  // namespace millrace::xml
