#include "deploy/bundle.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "deploy/shipping.h"
#include "topology/config/sources.h"
#include "topology/definition/topology_file.h"
#include "topology/tracking/tuple_ids.h"
#include "topology/transport/zmq_network.h"

namespace millrace {
namespace {

std::optional<Topology> load(const std::string& path, Sources& sources, Sources::Scope::Use use,
                             Problems& problems) {
  const Sources::Scope scope(sources, use);
  const Result<Document> document = Sources::read(path);
  if (document) return loadTopology(*document, problems);
  problems.error({}, document.error().message);
  return std::nullopt;
}

}  // namespace

std::optional<Bundle> Bundle::pack(const std::string& path, Problems& problems) {
  const std::string absolute = std::filesystem::absolute(path).lexically_normal();
  Sources sources;
  std::optional<Topology> topology =
      load(absolute, sources, Sources::Scope::Use::kRecord, problems);
  if (!topology) return std::nullopt;
  Bundle bundle{.topology = *std::move(topology)};
  bundle.record.set_format_version(kFormatVersion);
  bundle.record.set_name(bundle.topology.name);
  bundle.record.set_main_file(absolute);
  for (const auto& [name, text] : sources.files) (*bundle.record.mutable_files())[name] = text;
  for (const auto& [name, text] : sources.variables)
    (*bundle.secrets.mutable_variables())[name] = text;
  gatherFiles(sources.runTimeFiles, bundle.secrets, problems);
  if (problems.errorCount() > 0) return std::nullopt;
  return bundle;
}

Result<Bundle> Bundle::unpack(proto::Record record, proto::Secrets secrets) {
  if (record.format_version() != kFormatVersion) {
    return Error{fmt::format("the stored topology has format {}, and this release reads format {}",
                             record.format_version(), kFormatVersion)};
  }
  Sources sources{{record.files().begin(), record.files().end()},
                  {secrets.variables().begin(), secrets.variables().end()}};
  Problems problems;
  std::optional<Topology> topology =
      load(record.main_file(), sources, Sources::Scope::Use::kReplay, problems);
  if (!topology) return Error{problems.describe()};
  topology->name = record.name();
  std::ranges::copy(record.file_roots(), std::back_inserter(topology->config.fileRoots));
  Bundle bundle{std::move(record), std::move(secrets), *std::move(topology)};
  for (const RunTimeFile& named : sources.runTimeFiles) {
    if (named.kind == RunTimeFile::Kind::kWorkingFolder) bundle.workingFolders.insert(named.path);
  }
  return bundle;
}

void Bundle::makeFirstRevision(uint32_t workers, uint32_t defaultThreads) {
  proto::Size& size = *record.mutable_size();
  size.set_revision(1);
  size.set_workers(workers);
  size.set_threads(topology.config.threads > 0 ? topology.config.threads : defaultThreads);
  secrets.set_revision(1);
  const LinkKeys keys = LinkKeys::generate();
  secrets.set_public_key(keys.publicKey);
  secrets.set_secret_key(keys.secretKey);
  if (secrets.token().empty()) secrets.set_token(randomToken());
}

Result<> checkName(std::string_view name) {
  constexpr size_t kLongest = 50;
  const auto isAlphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  const auto fits = [&](char letter) {
    return isAlphanumeric(letter) || letter == '-' || letter == '_';
  };
  if (!name.empty() && name.size() <= kLongest && isAlphanumeric(name[0]) &&
      std::ranges::all_of(name, fits)) {
    return {};
  }
  return Error{
      fmt::format("\"{}\" can't name a submitted topology; use up to {} letters, digits, - and _, "
                  "beginning with a letter or digit",
                  name, kLongest)};
}

std::string randomToken() {
  return TupleId{randomBits(), randomBits()}.hex() + TupleId{randomBits(), randomBits()}.hex();
}

}  // namespace millrace
