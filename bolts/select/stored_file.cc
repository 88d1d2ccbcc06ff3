#include "bolts/select/stored_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <system_error>

namespace millrace {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{128} << 10;
// So that a topology can stop without waiting for a whole pass.
constexpr int kPiecesCountedInAStep = 64;

Error systemError() {
  return Error{std::generic_category().message(errno)};
}

Error changed() {
  return Error{"it changed while it was being read"};
}

}  // namespace

void StoredFile::step() {
  Result<> done;
  try {
    done = stage_ == Stage::kUnopened   ? open()
           : stage_ == Stage::kCounting ? countSome()
                                        : giveSome();
  } catch (const std::exception& exception) {
    done = Error{exception.what()};
  }
  if (done) return;
  problem_ = done.error().message;
  stage_ = Stage::kFailed;
}

void StoredFile::startPasses(std::unique_ptr<PieceSelector> first,
                             std::unique_ptr<PieceSelector> second) {
  selector_ = std::move(first);
  secondSelector_ = std::move(second);
  stage_ = Stage::kCounting;
}

Result<> StoredFile::open() {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  file_ = FileDescriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0) return systemError();
  if (!S_ISREG(status.st_mode)) return Error{"it is not a regular file"};
  size_ = status.st_size;
  if (canStream_ && size_ > kMostUnstreamedBytes) {
    stage_ = Stage::kLarge;
    return {};
  }
  return readWhole();
}

Result<> StoredFile::readWhole() {
  if (size_ > most(LimitKey::kFileBytes)) {
    return Error{
        fmt::format("it is over {} for a file that is read whole; only a "
                    "split or a simple XPath can stream one",
                    wordingOf(LimitKey::kFileBytes))};
  }
  stage_ = Stage::kWhole;
  selector_.reset();
  offset_ = 0;
  return read(size_);
}

Result<> StoredFile::read(uint64_t mostBytes) {
  content_.resize(std::min(mostBytes, size_ - offset_));
  for (size_t filled = 0; filled < content_.size();) {
    const ssize_t got = ::pread(file_.get(), &content_[filled], content_.size() - filled, offset_);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return got < 0 ? systemError() : changed();
    filled += got;
    offset_ += got;
  }
  return {};
}

Result<> StoredFile::selectFromNextPiece() {
  if (auto done = read(kPieceBytes); !done) return done;
  items_.clear();
  return selector_->feed(content_, offset_ == size_, items_);
}

Result<> StoredFile::countSome() {
  for (int piece = 0; piece < kPiecesCountedInAStep && offset_ < size_; ++piece) {
    if (auto done = selectFromNextPiece(); !done) {
      return selector_->needsWholeSource() && size_ <= most(LimitKey::kFileBytes) ? readWhole()
                                                                                  : done;
    }
    count_ += items_.size();
  }
  items_.clear();
  if (count_ > UINT32_MAX)
    return Error{fmt::format("it is over the limit of {} items", UINT32_MAX)};
  if (offset_ < size_) return {};
  offset_ = 0;
  selector_ = std::move(secondSelector_);
  stage_ = count_ > 0 ? Stage::kGiving : Stage::kEnded;
  return {};
}

Result<> StoredFile::giveSome() {
  if (auto done = selectFromNextPiece(); !done) return done;
  given_ += items_.size();
  if (given_ > count_ || (offset_ == size_ && given_ < count_)) return changed();
  if (given_ == count_) stage_ = Stage::kEnded;
  return {};
}

}  // namespace millrace
