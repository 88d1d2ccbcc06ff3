#include "formats/file_roots.h"

#include <algorithm>
#include <climits>
#include <filesystem>

#include "topology/base/text.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

// Follows every link in the part of the path that exists.
Result<fs::path> realPath(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::absolute(path, error);
  // The first pass drops `missing/..` by its spelling alone, which can bare a link.
  for (int pass = 0; pass < 2 && !error; ++pass) real = fs::weakly_canonical(real, error);
  if (error) return Error{error.message()};
  fs::path present = real;
  while (present.has_relative_path() && !fs::exists(fs::symlink_status(present, error))) {
    present = present.parent_path();
  }
  if (fs::is_symlink(present, error)) return Error{"it goes through a broken symbolic link"};
  return real.has_filename() ? real : real.parent_path();
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

}  // namespace

Result<std::string> resolveBeneath(std::string_view path, std::span<const std::string> roots) {
  const auto refuse = [&](const std::string& why) {
    return Error{"the path \"" + printable(excerpt(path, 200)) + "\" is refused: " + why};
  };
  if (path.empty()) return refuse("it is empty");
  if (path.size() >= PATH_MAX) return refuse("it is too long");
  if (path.find('\0') != std::string_view::npos) return refuse("it has a NUL character");
  if (roots.empty()) {
    return refuse("it comes from a message; allow its folder with fileRoots or --file-root");
  }
  const Result<fs::path> real = realPath(fs::path(roots.front()) / path);
  if (!real) return refuse(real.error().message);
  std::string allowed;
  for (const std::string& root : roots) {
    const Result<fs::path> realRoot = realPath(root);
    if (realRoot && isWithin(*real, *realRoot)) return real->string();
    allowed += (allowed.empty() ? "" : ", ") + root;
  }
  return refuse("it lies outside " + allowed + "; allow its folder with fileRoots or --file-root");
}

PathTemplate::PathTemplate(std::string_view written, const Place& place) : text_(written) {
  if (!text_.isConstant() && text_.variables().front().before.empty()) return;
  text_ = Template(fs::absolute(place.resolve(written)).string());
  if (text_.isConstant()) return;
  const std::string& start = text_.variables().front().before;
  fixedFolder_ = start.substr(0, start.rfind('/') + 1);
}

Result<std::string> PathTemplate::confine(const std::string& filled,
                                          std::span<const std::string> roots) const {
  if (text_.isConstant()) return filled;
  if (fixedFolder_.empty()) return resolveBeneath(filled, roots);
  std::vector<std::string> allowed{fixedFolder_};
  allowed.insert(allowed.end(), roots.begin(), roots.end());
  return resolveBeneath(filled, allowed);
}

}  // namespace millrace
