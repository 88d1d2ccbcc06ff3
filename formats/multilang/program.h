#pragma once

#include "formats/multilang/fields.h"
#include "topology/api/child_process.h"

namespace millrace::multilang {

// The config that a shell bolt and a shell spout have in common.
struct Program {
  void describe(Keys& keys);
  void prepare(const Given& given, Declaration& declaration);

  // The first frame's JSON. `sources` is the context's `source->stream->fields`.
  std::string handshake(const Context& context, std::string_view sources,
                        std::string_view pidFolder) const;

  ChildProcess::Command command;
  Duration timeout = std::chrono::seconds(30);
  Setting conf{.kind = Setting::Kind::kMap};
  OutputStreams outputs;

 private:
  NamedValues<std::string> environment_;
};

}  // namespace millrace::multilang
