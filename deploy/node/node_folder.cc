#include "deploy/node/node_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "deploy/cluster/stored_form.h"
#include "deploy/http/server.h"
#include "topology/api/topology.h"
#include "topology/base/file_descriptor.h"
#include "topology/config/document.h"

namespace millrace {

std::string NodeFolder::fingerprint() const {
  std::string all;
  for (const char* file : {"record", "secrets", "annex", "peers"}) {
    struct stat about{};
    ::stat(path(file).c_str(), &about);
    all += fmt::format("{} {} {}.{};", about.st_ino, about.st_size, about.st_mtim.tv_sec,
                       about.st_mtim.tv_nsec);
  }
  return all;
}

Result<Stored> NodeFolder::read() const {
  const Result<Document> record = Document::read(path("record"));
  if (!record) return record.error();
  const Result<Document> secrets = Document::read(path("secrets"));
  if (!secrets) return secrets.error();
  const Result<Document> annex = Document::read(path("annex"));
  Result<Stored> stored = parseStored(record->text, secrets->text, annex ? annex->text : "");
  if (!stored) return Error{fmt::format("{} {}", path_, stored.error().message)};
  stored->version = record->text;
  return stored;
}

std::vector<std::string> NodeFolder::addresses(uint32_t threads) const {
  std::vector<std::string> byLoop;
  std::ifstream file(path("peers"));
  for (std::string line; std::getline(file, line);) {
    uint32_t worker = 0;
    uint32_t thread = 0;
    std::string address;
    const bool read = static_cast<bool>(std::istringstream(line) >> worker >> thread >> address);
    const Result<http::Address> parsed = http::Address::parse(address);
    if (!read || !parsed || worker >= TopologyConfig::kMostWorkers || thread >= threads) continue;
    const size_t loop = size_t{worker} * threads + thread;
    byLoop.resize(std::max(byLoop.size(), loop + 1));
    byLoop[loop] = "tcp://" + parsed->text();
  }
  return byLoop;
}

Result<> NodeFolder::replace(std::string_view file, std::string_view content) const {
  const std::string draft = path(file) + ".new";
  const FileDescriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  errno = out ? ENOSPC : errno;
  if (out && ::write(out.get(), content.data(), content.size()) == std::ssize(content) &&
      ::fsync(out.get()) == 0 && ::rename(draft.c_str(), path(file).c_str()) == 0) {
    return {};
  }
  return Error{fmt::format("cannot write {}: {}", path(file), std::strerror(errno))};
}

}  // namespace millrace
