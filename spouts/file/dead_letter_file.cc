#include "spouts/file/dead_letter_file.h"

#include <fmt/core.h>

#include "formats/append_file.h"
#include "topology/base/log.h"
#include "topology/message/json_line.h"

namespace millrace {

Result<> DeadLetterFile::append(const Message& letter, bool sync, std::string_view spoutId) {
  std::string line;
  appendJsonLine(line, letter);
  Result<> written = write(line, sync);
  if (written && !std::exchange(used_, true)) {
    log::warn(fmt::format("{}: dead letters go to {}", spoutId, path_));
  }
  return written;
}

Result<> DeadLetterFile::write(std::string_view lines, bool sync) const {
  const std::error_code error = appendLines(path_, lines, sync);
  if (!error) return {};
  return Error{fmt::format("cannot write dead letters to {}: {}; set deadLetter to another path",
                           path_, error.message())};
}

}  // namespace millrace
