#include "deploy/supervisor/socket_folder.h"

#include <cstdlib>
#include <filesystem>

namespace millrace {

SocketFolder::SocketFolder() : path_(std::filesystem::temp_directory_path()) {
  // A socket's whole path must fit in 107 bytes.
  constexpr size_t kLongestParent = 80;
  if (path_.size() > kLongestParent) path_ = "/tmp";
  path_ += "/millrace-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
}

SocketFolder::~SocketFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace millrace
