#include "spouts/file/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <bit>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "formats/append_file.h"
#include "spouts/file/line_reader.h"

namespace millrace {
namespace {

constexpr size_t kPiece = size_t{64} << 10;
constexpr uint64_t kMostKept = uint64_t{64} << 20;

struct Reserved {
  pid_t owner = ::getpid();
  // A forked worker closes what it inherits, and opens the owner's again by this name.
  std::string path;
};

std::mutex reservedMutex;
std::map<std::string, Reserved> reserved;

}  // namespace

void Spool::reserve(const std::string& name) {
  const std::scoped_lock lock(reservedMutex);
  if (reserved.contains(name)) return;
  std::error_code noProc;
  reserved[name].path = std::filesystem::canonical("/proc/self", noProc) / "fd" /
                        std::to_string(::memfd_create("spool", MFD_CLOEXEC));
}

Result<std::unique_ptr<Spool>> Spool::open(const std::string& name, int input,
                                           bool outlivesWorker) {
  const std::scoped_lock lock(reservedMutex);
  const auto found = reserved.find(name);
  if (found == reserved.end() || found->second.owner == ::getpid()) return std::unique_ptr<Spool>();
  std::unique_ptr<Spool> spool(
      new Spool(FileDescriptor(::open(found->second.path.c_str(), O_RDWR | O_CLOEXEC)), input));
  const int memory = spool->memory_.get();
  auto bytes = std::bit_cast<HeaderBytes>(Header());
  const ssize_t earlier = memory < 0 ? -1 : ::pread(memory, bytes.data(), bytes.size(), 0);
  const Header& header = spool->header_ = std::bit_cast<Header>(bytes);
  if (earlier < 0 || (earlier == 0 && ::ftruncate(memory, kDataOffset) != 0)) {
    return Error{std::string("there is nowhere to keep its lines: ") + std::strerror(errno)};
  }
  if (earlier > 0 && (header.copying || (!outlivesWorker && !header.ended))) {
    return Error{"its worker died, and lines that can't be read again may have gone with it"};
  }
  ::lseek(memory, 0, SEEK_END);
  spool->save();
  spool->linesBefore_ = header.lines;
  spool->first_ = spool->next_ = header.offset;
  return spool;
}

bool Spool::save() {
  const auto bytes = std::bit_cast<HeaderBytes>(header_);
  return ::pwrite(memory_.get(), bytes.data(), bytes.size(), 0) > 0;
}

ssize_t Spool::read(char* to, size_t size) {
  for (;;) {
    const ssize_t count = ::pread(memory_.get(), to, size, static_cast<off_t>(next_));
    if (count > 0) next_ += count;
    if (count != 0 || header_.ended) return count;
    const ssize_t fetched = fetch();
    if (fetched < 0) return fetched;
    header_.ended = fetched == 0;
    if (header_.ended) save();
  }
}

// From a pipe or a file the system moves the bytes in one step, so a kill finds them in one place
// or the other.
ssize_t Spool::fetch() {
  if (!hasInput(input_)) return -1;
  struct stat about{};
  ::fstat(input_, &about);
  if (S_ISREG(about.st_mode)) return ::sendfile(memory_.get(), input_, nullptr, kPiece);
  if (!S_ISFIFO(about.st_mode)) return copy();
  return ::splice(input_, nullptr, memory_.get(), nullptr, kPiece, SPLICE_F_NONBLOCK);
}

ssize_t Spool::copy() {
  header_.copying = true;
  if (!save()) return -1;
  std::array<char, kPiece> buffer;
  const ssize_t count = ::read(input_, buffer.data(), buffer.size());
  std::string_view bytes(buffer.data(), std::max<ssize_t>(count, 0));
  if (writeAll(memory_.get(), bytes)) return -1;
  header_.copying = false;
  return save() ? count : -1;
}

void Spool::trim(uint64_t nextLine, uint64_t place) {
  if (!held_.empty()) std::tie(nextLine, place) = *held_.begin();
  const uint64_t before = std::exchange(header_.offset, first_ + place);
  if (before == header_.offset) return;
  header_.lines = nextLine - 1;
  const uint64_t from = std::max(before / kPiece * kPiece, kDataOffset);
  const uint64_t to = header_.offset / kPiece * kPiece;
  if (!save() || to <= from) return;
  ::fallocate(memory_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(from),
              static_cast<off_t>(to - from));
}

bool Spool::isFull() const {
  return !held_.empty() && next_ - first_ - held_.begin()->second > kMostKept;
}

}  // namespace millrace
