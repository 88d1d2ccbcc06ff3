#pragma once

#include <string>

namespace millrace {

// A temporary folder that only this user can enter, which keeps others off the sockets in it.
class SocketFolder {
 public:
  SocketFolder();
  SocketFolder(const SocketFolder&) = delete;
  SocketFolder& operator=(const SocketFolder&) = delete;
  ~SocketFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace millrace
