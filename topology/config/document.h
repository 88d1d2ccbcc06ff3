#pragma once

#include <memory>
#include <optional>
#include <string>

#include "topology/base/result.h"
#include "topology/config/problems.h"

namespace millrace {

// A definition file's text.
struct Document {
  std::shared_ptr<const SourceFile> file;
  std::string text;

  static Result<Document> read(const std::string& path);
};

// Parses YAML or JSON. Gives nothing after a syntax error.
std::optional<Setting> parseSettings(const Document& document, Problems& problems);

// Replaces `${VAR}` and `${VAR:-default}` in scalars from the environment; `$${` gives `${`.
// It follows parsing, so a value can't change the file's structure.
void expandVariables(Setting& setting, Problems& problems);

}  // namespace millrace
