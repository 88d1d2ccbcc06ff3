#pragma once

#include "topology/config/document.h"
#include "topology/definition/draft.h"

namespace millrace {

// A definition made ready for sample messages, which may be only a part of a topology.
struct TrialDraft {
  // Streams that a lone bolt or pipeline leaves loose are wired to `discard`.
  Draft draft;
  // The spout that samples stand in for. For a lone bolt it has no factory.
  std::string spout;
  bool isWholeTopology = false;
};

// Reads a topology, one bolt in YAML, or another product's file. `only` names the one bolt to run,
// or the spout to feed. Gives nothing if `problems` has any error that stops the reading.
std::optional<TrialDraft> readTrialDraft(const Document& document, const std::string& only,
                                         Problems& problems);
// The same for a topology that has been read.
std::optional<TrialDraft> trialDraftOf(Draft draft, const std::string& only, Problems& problems);

}  // namespace millrace
