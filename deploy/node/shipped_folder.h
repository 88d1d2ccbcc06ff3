#pragma once

#include <filesystem>
#include <vector>

#include "deploy/bundle.h"
#include "deploy/supervisor/socket_folder.h"
#include "topology/base/file_descriptor.h"

namespace millrace {

// A cluster worker's copies of the files that were shipped, to which its components are led while
// this lives. They are in a temporary folder for this user alone, each beneath its whole original
// path. That is not the node's folder, which Kubernetes mounts read-only and Nomad without exec.
class ShippedFolder {
 public:
  // Throws if the copies can't be written.
  explicit ShippedFolder(const Bundle& bundle);
  ShippedFolder(const ShippedFolder&) = delete;
  ShippedFolder& operator=(const ShippedFolder&) = delete;
  // Removes the folder, unless a command has left files in it.
  ~ShippedFolder();

 private:
  std::filesystem::path copyOf(const std::filesystem::path& original);
  void write(const std::filesystem::path& copy, const proto::ShippedFile& file);
  void linkWhatElseIsIn(const std::filesystem::path& folder);
  bool holdsOutput() const;

  std::optional<SocketFolder> root_;
  std::set<std::filesystem::path> written_;
  std::vector<FileDescriptor> credentials_;
};

}  // namespace millrace
