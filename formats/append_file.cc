#include "formats/append_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

#include "topology/base/file_descriptor.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() {
  return {errno, std::generic_category()};
}

// A new file or folder survives a power cut only once the folder that lists it is synced.
void syncFolders(fs::path folder, const fs::path& last) {
  for (;; folder = folder.parent_path()) {
    const FileDescriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (opened) ::fsync(opened.get());
    if (folder == last || !folder.has_relative_path()) return;
  }
}

// A writer that was killed may have left half a line.
bool endsInsideLine(const std::string& path, off_t size) {
  if (size == 0) return false;
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char last = '\n';
  return file && ::pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
}

// A file may be rotated away while its lock is waited for, and lines added then would be lost.
std::error_code openLocked(const std::string& path, FileDescriptor& file, struct stat& opened) {
  // Without O_NONBLOCK, a named pipe that nobody reads would hang here.
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK;
  for (;; ::flock(file.get(), LOCK_UN)) {
    file = FileDescriptor(::open(path.c_str(), kFlags, 0666));
    if (!file || ::flock(file.get(), LOCK_EX) != 0 || ::fstat(file.get(), &opened) != 0) {
      return lastError();
    }
    struct stat named{};
    if (::stat(path.c_str(), &named) != 0 && errno != ENOENT) return lastError();
    if (named.st_ino == opened.st_ino && named.st_dev == opened.st_dev) return {};
  }
}

}  // namespace

std::error_code writeAll(int descriptor, std::string_view& data) {
  while (!data.empty()) {
    const ssize_t written = ::write(descriptor, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd wanted{.fd = descriptor, .events = POLLOUT};
      ::poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return lastError();
    }
  }
  return {};
}

std::error_code appendLines(const std::string& path, std::string_view lines, bool sync) {
  std::error_code error;
  const fs::path folder = fs::absolute(path, error).parent_path();
  fs::path present = folder;
  while (present.has_relative_path() && !fs::exists(present, error))
    present = present.parent_path();
  if (present != folder) fs::create_directories(folder, error);
  if (error) return error;

  FileDescriptor file;
  struct stat before{};
  error = openLocked(path, file, before);
  if (error) return error;
  if (!S_ISREG(before.st_mode)) {
    error = writeAll(file.get(), lines);
  } else {
    std::string_view ending = endsInsideLine(path, before.st_size) ? "\n" : "";
    error = writeAll(file.get(), ending);
    if (!error) error = writeAll(file.get(), lines);
    if (!error && sync && ::fdatasync(file.get()) != 0) error = lastError();
    if (error) std::ignore = ::ftruncate(file.get(), before.st_size);
    if (sync && before.st_size == 0) syncFolders(folder, present);
  }
  // Closing alone would leave the lock with any child that is just being started.
  ::flock(file.get(), LOCK_UN);
  return error;
}

}  // namespace millrace
