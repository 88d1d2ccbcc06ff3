#pragma once

#include <sys/types.h>

#include <array>
#include <map>
#include <memory>
#include <string>

#include "topology/base/file_descriptor.h"
#include "topology/base/result.h"

namespace millrace {

// Keeps what is read from a pipe until its lines are done, in memory that belongs to the
// supervisor. A worker that replaces a dead one reads on from the oldest line that was not done.
class Spool {
 public:
  // Sets memory aside for the input of that name, for the workers that this process may fork.
  static void reserve(const std::string& name);
  // Null unless this is such a worker. `outlivesWorker` says that the supervisor has `input` open
  // too, so that nothing in it went with an earlier worker.
  static Result<std::unique_ptr<Spool>> open(const std::string& name, int input,
                                             bool outlivesWorker);

  // How many lines had been done with when it was opened.
  uint64_t linesBefore() const { return linesBefore_; }
  // As read(2) on an input that never blocks.
  ssize_t read(char* to, size_t size);

  // A line's place counts the bytes that `read` gave before it.
  void hold(uint64_t line, uint64_t place) { held_.emplace_hint(held_.end(), line, place); }
  void release(uint64_t line) { held_.erase(line); }
  // Forgets what comes before the oldest held line, or with none before the given one.
  void trim(uint64_t nextLine, uint64_t place);
  // So much has come after the oldest held line that the input must wait.
  bool isFull() const;

 private:
  // At the start of the memory. One write replaces all of it, which a kill can't cut short.
  struct Header {
    uint64_t offset = kDataOffset;
    uint64_t lines = 0;
    // Bytes may have left the input that are not here yet.
    bool copying = false;
    bool ended = false;
  };
  using HeaderBytes = std::array<char, sizeof(Header)>;
  static constexpr uint64_t kDataOffset = 4096;

  Spool(FileDescriptor memory, int input) : memory_(std::move(memory)), input_(input) {}
  ssize_t fetch();
  ssize_t copy();
  bool save();

  FileDescriptor memory_;
  int input_;
  Header header_;
  uint64_t linesBefore_ = 0;
  // Offsets in the memory: where reading began, and where it is.
  uint64_t first_ = 0;
  uint64_t next_ = 0;
  std::map<uint64_t, uint64_t> held_;
};

}  // namespace millrace
