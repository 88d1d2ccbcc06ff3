#pragma once

#include <string>

#include "deploy/scheduler.h"

namespace millrace {

// The folder that a `millrace worker` process follows. Its scheduler replaces these files:
//   record    a Record message, which may be gzipped
//   secrets   a Secrets message
//   annex     if the record says so, a gzipped Annex message
//   peers     in a cluster, a line `WORKER THREAD HOST:PORT` for each loop; a later line wins
class NodeFolder {
 public:
  explicit NodeFolder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  std::string path(std::string_view file) const { return path_ + "/" + std::string(file); }

  // Differs whenever one of the files has been replaced.
  std::string fingerprint() const;
  // Its version is the record's bytes.
  Result<Stored> read() const;
  // A ZeroMQ endpoint for each loop; empty for those that `peers` lacks.
  std::vector<std::string> addresses(uint32_t threads) const;
  // Readers see all of the old content or all of the new, even after a power cut. Only this user
  // can read it.
  Result<> replace(std::string_view file, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace millrace
