#pragma once

#include <string>

#include "topology/message/message.h"

namespace millrace {

// Where a spout that has no broker keeps its dead letters, as JSON lines.
class DeadLetterFile {
 public:
  explicit DeadLetterFile(std::string path = {}) : path_(std::move(path)) {}

  // The first letter also logs where they go, under `spoutId`.
  Result<> append(const Message& letter, bool sync, std::string_view spoutId);
  Result<> sync() const { return used_ ? write("", true) : Result<>(); }

 private:
  Result<> write(std::string_view lines, bool sync) const;

  std::string path_;
  bool used_ = false;
};

}  // namespace millrace
