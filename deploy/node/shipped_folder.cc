#include "deploy/node/shipped_folder.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "deploy/gzip.h"
#include "deploy/shipping.h"
#include "topology/base/log.h"
#include "topology/config/document.h"
#include "topology/config/run_time_files.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool hostHas(const std::string& path, const proto::ShippedFile& file) {
  if (::access(path.c_str(), file.is_executable() ? X_OK : R_OK) != 0) return false;
  const Result<Document> own = Document::read(path);
  return own && own->text == gunzipped(file.gzipped());
}

}  // namespace

ShippedFolder::ShippedFolder(const Bundle& bundle) {
  const auto& files = bundle.secrets.files();
  const bool hostHasAll = std::ranges::all_of(files, [](const auto& file) {
    return file.second.is_credential() || hostHas(file.first, file.second);
  });
  std::map<std::string, std::string> copies;
  std::set<fs::path> inUse;
  for (const std::string& folder : bundle.workingFolders) {
    // A command that is installed on the host runs there, so that what it writes stays.
    if (std::error_code absent; hostHasAll && fs::is_directory(folder, absent)) continue;
    fs::create_directories(copies[folder] = copyOf(folder));
    inUse.insert(folder);
  }
  for (const auto& [path, file] : files) {
    if (file.is_credential()) {
      write(copies[path] = copyOf(path), file);
    } else if (!inUse.empty()) {
      write(copyOf(path), file);
      inUse.insert(fs::path(path).parent_path());
    }
  }
  // Last, so that nothing is written through a link.
  for (const fs::path& folder : inUse) linkWhatElseIsIn(folder);
  relocateRunTimeFiles(std::move(copies));
}

ShippedFolder::~ShippedFolder() {
  relocateRunTimeFiles({});
  if (!root_ || !holdsOutput()) return;
  const std::string kept = root_->path() + ".kept";
  if (::rename(root_->path().c_str(), kept.c_str()) == 0) {
    log::warn("a command wrote files in its temporary folder, so that is kept as " + kept);
  }
}

bool ShippedFolder::holdsOutput() const {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root_->path(), error), end; entry != end;
       entry.increment(error)) {
    if (isLitter(*entry)) entry.disable_recursion_pending();
    if (fs::is_regular_file(entry->symlink_status(error)) && !written_.contains(*entry))
      return true;
  }
  return false;
}

fs::path ShippedFolder::copyOf(const fs::path& original) {
  if (!root_) root_.emplace();
  // Made absolute first, so that no `..` is left.
  return root_->path() / ("/" / original).lexically_normal().relative_path();
}

void ShippedFolder::write(const fs::path& copy, const proto::ShippedFile& file) {
  fs::create_directories(copy.parent_path());
  written_.insert(copy);
  if (file.is_credential()) {
    // In memory, so that not even kill -9 leaves it behind.
    const int memory = credentials_.emplace_back(::memfd_create("credential", MFD_CLOEXEC)).get();
    if (memory < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
    fs::create_symlink(fs::canonical("/proc/self/fd") / std::to_string(memory), copy);
  }
  if (!(std::ofstream(copy, std::ios::binary) << gunzipped(file.gzipped()) << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + copy.string());
  }
  fs::permissions(copy, fs::perms::owner_read |
                            (file.is_executable() ? fs::perms::owner_exec : fs::perms::none));
}

// A script may need more of the host's folder than was shipped, such as a virtual environment.
void ShippedFolder::linkWhatElseIsIn(const fs::path& folder) {
  std::error_code absentOrShipped;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absentOrShipped)) {
    fs::create_symlink(entry, copyOf(entry), absentOrShipped);
  }
}

}  // namespace millrace
