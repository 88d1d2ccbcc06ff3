#include "deploy/shipping.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "deploy/gzip.h"
#include "topology/base/text.h"
#include "topology/config/document.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;
using Kind = RunTimeFile::Kind;

// Far more than a cluster's store takes, so that a wrong folder is refused before it is read.
constexpr uintmax_t kMostMegabytes = 16;

// A command's other files may be data that it changes, which a copy must not stand in for.
bool isScript(const fs::path& path) {
  static constexpr std::array kEndings{".awk", ".bash", ".cjs", ".groovy", ".jq",  ".js", ".lua",
                                       ".mjs", ".php",  ".pl",  ".py",     ".r",   ".rb", ".sed",
                                       ".sh",  ".tcl",  ".ts",  ".xsl",    ".xslt"};
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return false;
  std::string start(2, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "#!" || std::ranges::any_of(kEndings, [&](const char* ending) {
           return equalsIgnoreAsciiCase(path.extension().string(), ending);
         });
}

class Gatherer {
 public:
  explicit Gatherer(proto::Secrets& secrets) : files_(*secrets.mutable_files()) {}

  Result<> addFile(const std::string& path, bool isCredential) {
    if (!files_.contains(path)) {
      Result<proto::ShippedFile> file = read(path);
      if (!file) return file.error();
      files_[path] = *std::move(file);
    }
    if (isCredential) files_[path].set_is_credential(true);
    return {};
  }

  Result<> addFileOrFolder(const fs::path& path) {
    std::error_code error;
    if (!fs::is_directory(path, error)) return addFile(path, false);
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (isLitter(*entry)) continue;
      if (Result<> added = addFileOrFolder(*entry); !added) return added;
    }
    return error ? cannotRead(path, error) : Result<>();
  }

 private:
  static Error cannotRead(const std::string& path, const std::error_code& error) {
    return {fmt::format("cannot read {}: {}", path, error.message())};
  }

  Result<proto::ShippedFile> read(const std::string& path) {
    std::error_code error;
    if (fs::is_other(path, error)) return Error{path + " is not a plain file"};
    const uintmax_t size = fs::file_size(path, error);
    if (error) return cannotRead(path, error);
    bytes_ += size;
    if (bytes_ > kMostMegabytes << 20) {
      return Error{fmt::format("with {}, more than {} MB would be shipped", path, kMostMegabytes)};
    }
    const Result<Document> content = Document::read(path);
    if (!content) return content.error();
    proto::ShippedFile file;
    file.set_gzipped(gzipped(content->text));
    file.set_is_executable(::access(path.c_str(), X_OK) == 0);
    return file;
  }

  google::protobuf::Map<std::string, proto::ShippedFile>& files_;
  uintmax_t bytes_ = 0;
};

}  // namespace

bool isLitter(const fs::path& path) {
  return path.filename() == "__pycache__" || path.filename() == ".git";
}

void gatherFiles(std::span<const RunTimeFile> named, proto::Secrets& secrets, Problems& problems) {
  Gatherer gatherer(secrets);
  std::set<std::pair<Kind, std::string>> seen;
  for (const auto& [kind, path, place] : named) {
    if (!seen.emplace(kind, path).second) continue;
    if (kind == Kind::kListed) {
      const Result<> added = gatherer.addFileOrFolder(path);
      if (!added) problems.error(place, added.error().message);
    } else if (kind == Kind::kCredential || (kind == Kind::kScript && isScript(path))) {
      const Result<> added = gatherer.addFile(path, kind == Kind::kCredential);
      if (!added) {
        problems.warn(place, added.error().message + "; it is not shipped, so each host needs it");
      }
    }
  }
}

}  // namespace millrace
