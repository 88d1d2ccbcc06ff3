#pragma once

#include <functional>
#include <mutex>

#include "tests/support/scratch_folder.h"
#include "topology/base/file_descriptor.h"
#include "topology/message/message.h"

namespace millrace::test {

// A tmpfs for a file sink, which only this process and those that it starts later can see. It must
// be made before the process has threads.
class SmallDisk {
 public:
  SmallDisk();
  ~SmallDisk();

  std::string path(std::string_view name) const { return folder_.path(name); }
  void setFull(bool full);
  // Its writers wait for as long as the result lives.
  FileDescriptor lock(std::string_view name);

  // Rotates a file of JSON lines as an operator would, by renaming it, and hands its messages over
  // before deleting it.
  void rotate(std::string_view name, const std::function<void(const Message&)>& take);
  // How many lines a killed writer had cut short.
  size_t tornLines() const { return tornLines_; }

 private:
  ScratchFolder folder_;
  std::mutex mutex_;
  bool full_ = false;
  size_t tornLines_ = 0;
};

}  // namespace millrace::test
