#pragma once

#include <memory>
#include <string>

#include "formats/piece_selector.h"
#include "topology/base/file_descriptor.h"

namespace millrace {

// Reads a StoreField file in steps that may block, and so run off the loop, one at a time.
// A large file is read twice: first to check it and count its items, then to give them.
class StoredFile {
 public:
  static constexpr uint64_t kMostUnstreamedBytes = uint64_t{1} << 20;

  enum class Stage : uint8_t {
    kUnopened,
    // `takeContent` has the whole file.
    kWhole,
    // It waits for `startPasses`.
    kLarge,
    kCounting,
    // `count` is known, and each step leaves some more in `items`.
    kGiving,
    kEnded,
    kFailed
  };

  StoredFile(std::string path, bool canStream) : path_(std::move(path)), canStream_(canStream) {}

  void step();
  // Two that select alike, one for each pass.
  void startPasses(std::unique_ptr<PieceSelector> first, std::unique_ptr<PieceSelector> second);

  Stage stage() const { return stage_; }
  const std::string& path() const { return path_; }
  std::string takeContent() { return std::move(content_); }
  uint32_t count() const { return static_cast<uint32_t>(count_); }
  const Selection& items() const { return items_; }
  const std::string& problem() const { return problem_; }

 private:
  Result<> open();
  Result<> readWhole();
  Result<> read(uint64_t mostBytes);
  Result<> selectFromNextPiece();
  Result<> countSome();
  Result<> giveSome();

  std::string path_;
  bool canStream_;
  Stage stage_ = Stage::kUnopened;
  FileDescriptor file_;
  // As it was when opened: what is appended later is left for another message.
  uint64_t size_ = 0;
  uint64_t offset_ = 0;
  std::string content_;
  std::unique_ptr<PieceSelector> selector_;
  std::unique_ptr<PieceSelector> secondSelector_;
  Selection items_;
  uint64_t count_ = 0;
  uint64_t given_ = 0;
  std::string problem_;
};

}  // namespace millrace
