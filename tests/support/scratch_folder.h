#pragma once

#include <string>
#include <string_view>

namespace millrace::test {

// A new temporary folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }
  // Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  // Empty for a file that does not exist.
  std::string read(std::string_view name) const;

 private:
  std::string path_;
};

}  // namespace millrace::test
