#pragma once

#include <span>
#include <string>

#include "formats/template.h"
#include "topology/config/setting.h"

// Keeps a path that comes from message data within the folders that the user chose.
namespace millrace {

// The real path, once `..` and symbolic links are followed, if that is one of `roots` or lies
// beneath one. The file need not exist. A relative path starts at the first root.
Result<std::string> resolveBeneath(std::string_view path, std::span<const std::string> roots);

// A path that may have `##name##` variables.
class PathTemplate {
 public:
  PathTemplate() = default;
  // A relative path starts at the folder of the file that it is written in.
  PathTemplate(std::string_view written, const Place& place);

  const Template& text() const { return text_; }

  // A constant path is the user's own, and is given as it is. Any other must resolve beneath the
  // folder that the template's fixed start names, or beneath one of `roots`.
  Result<std::string> resolve(const Message& message, std::span<const std::string> roots) const {
    return confine(text_.fill(message), roots);
  }
  // The same for a caller that has filled in `text()` itself.
  Result<std::string> confine(const std::string& filled, std::span<const std::string> roots) const;

 private:
  Template text_;
  // Empty when the path begins with a variable.
  std::string fixedFolder_;
};

}  // namespace millrace
