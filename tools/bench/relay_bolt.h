#pragma once

#include "topology/api/registry.h"

namespace millrace::bench {

// Emits what it gets. The benchmark has it both built in and, under another type, in a plug-in.
template <class Where>
class RelayBolt final : public BasicBolt {
 public:
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }

  Status process(const Tuple& input, Emitter& out) override {
    out.emit(Message(input.message().body()));
    return Status::ok();
  }
};

}  // namespace millrace::bench
