#include "topology/api/component.h"

#include <algorithm>

namespace millrace {

StreamId Declaration::stream(StreamDeclaration declared) {
  auto known = std::ranges::find(streams, declared.name, &StreamDeclaration::name);
  if (known == streams.end()) {
    known = streams.insert(known, std::move(declared));
  } else {
    known->mustBeWired = known->mustBeWired || declared.mustBeWired;
    known->capacity = std::max(known->capacity, declared.capacity);
  }
  return static_cast<StreamId>(known - streams.begin());
}

}  // namespace millrace
