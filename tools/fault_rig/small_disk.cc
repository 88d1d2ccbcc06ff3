#include "tools/fault_rig/small_disk.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>

#include <fstream>

#include "formats/append_file.h"
#include "topology/message/json_line.h"

namespace millrace::test {
namespace {

FileDescriptor openFile(const std::string& path, int flags) {
  return FileDescriptor(::open(path.c_str(), flags | O_CLOEXEC, 0600));
}

bool tryToLock(const FileDescriptor& file) {
  return file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

SmallDisk::SmallDisk() {
  if (::unshare(CLONE_NEWNS) != 0 ||
      ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      ::mount("tmpfs", folder_.path().c_str(), "tmpfs", 0, "size=32m") != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot mount a small disk");
  }
}

SmallDisk::~SmallDisk() {
  ::umount2(folder_.path().c_str(), MNT_DETACH);
}

void SmallDisk::setFull(bool full) {
  const std::scoped_lock lock(mutex_);
  full_ = full;
  ::unlink(path("filler").c_str());
  if (!full) return;
  const FileDescriptor filler = openFile(path("filler"), O_WRONLY | O_CREAT);
  const std::string block(1 << 20, 'x');
  for (std::string_view rest = block; !writeAll(filler.get(), rest);) rest = block;
}

FileDescriptor SmallDisk::lock(std::string_view name) {
  for (;; ::usleep(1000)) {
    const std::scoped_lock lock(mutex_);
    FileDescriptor file = openFile(path(name), O_RDONLY | O_CREAT);
    if (tryToLock(file)) return file;
  }
}

void SmallDisk::rotate(std::string_view name, const std::function<void(const Message&)>& take) {
  const std::scoped_lock lock(mutex_);
  if (full_) return;
  const std::string rotated = path("rotated");
  const FileDescriptor file = openFile(path(name), O_RDONLY);
  if (!tryToLock(file) || ::rename(path(name).c_str(), rotated.c_str()) != 0) return;
  std::ifstream lines(rotated);
  for (std::string line; std::getline(lines, line);) {
    if (const Result<Message> message = parseJsonLine(line)) {
      take(*message);
    } else {
      ++tornLines_;
    }
  }
  ::unlink(rotated.c_str());
}

}  // namespace millrace::test
