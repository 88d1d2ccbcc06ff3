#include "topology/definition/plugins.h"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "sdk/millrace/version.h"
#include "topology/api/name_claims.h"
#include "topology/base/file_descriptor.h"
#include "topology/base/text.h"
#include "topology/config/sources.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

// The loader maps segments without looking, and a missing one would end the process with SIGBUS.
bool isCutShort(std::string_view library) {
  Elf64_Ehdr header{};
  if (library.size() < sizeof header) return true;
  std::memcpy(&header, library.data(), sizeof header);
  return header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize > library.size();
}

// From the bytes alone, since the code of a library for another version must never run.
Result<> checkBuild(std::string_view library) {
  if (!library.starts_with(ELFMAG)) return Error{"is not a shared library"};
  if (isCutShort(library)) return Error{"is cut short; build or copy it again"};
  constexpr std::string_view kPrefix = MILLRACE_BUILD_PREFIX;
  size_t at = library.find(kPrefix);
  if (at == std::string_view::npos) {
    return Error{"is not a Millrace plug-in: none of its sources includes a <millrace/...> header"};
  }
  for (; at != std::string_view::npos; at = library.find(kPrefix, at + 1)) {
    const size_t start = at + kPrefix.size();
    const std::string_view build = library.substr(start, library.find('\0', start) - start);
    if (build == MILLRACE_BUILD) continue;
    return Error{fmt::format("was built for Millrace {}, and this is {}; build it again",
                             excerpt(build, 40), MILLRACE_BUILD)};
  }
  return {};
}

// From memory, so that it loads in the same way where it was submitted to.
Result<> openLibrary(const std::string& path, std::string_view library) {
  // The loader knows a library by its name, so no descriptor's number may be used again.
  static std::vector<FileDescriptor> opened;
  const std::string label = excerpt(std::filesystem::path(path).filename().string(), 200);
  const int descriptor = opened.emplace_back(::memfd_create(label.c_str(), MFD_CLOEXEC)).get();
  // With the pid in it, a debugger can find the library too.
  const std::string name = std::filesystem::canonical("/proc/self/fd") / std::to_string(descriptor);
  if (descriptor < 0 || !(std::ofstream(name, std::ios::binary) << library << std::flush)) {
    return Error{fmt::format("can't be copied to memory: {}", std::strerror(errno))};
  }
  if (::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) return {};
  std::string_view cause = ::dlerror();
  if (cause.starts_with(name + ": ")) cause.remove_prefix(name.size() + 2);
  return Error{fmt::format("can't be loaded: {}", cause)};
}

// Gives the library's digest.
Result<std::string> loadPlugin(const std::string& path, PluginClaims& claims) {
  static std::map<std::string, std::string> loaded;
  const Result<Document> library = Sources::read(path);
  if (!library) return library.error();
  const std::string digest = idOfText(library->text).hex();
  if (std::ranges::any_of(loaded, [&](const auto& one) { return one.second == digest; })) {
    return digest;
  }
  claims.plugin = path;
  claims.refused.clear();
  Result<> done = checkBuild(library->text);
  if (done) done = openLibrary(path, library->text);
  if (done && !claims.refused.empty()) {
    done = Error{fmt::format("registers {}; rename it", claims.refused.front())};
  }
  if (!done) return Error{fmt::format("the plug-in {} {}", path, done.error().message)};
  return loaded[path] = digest;
}

}  // namespace

NamedValues<std::string> loadPlugins(const Setting* list, Problems& problems) {
  NamedValues<std::string> code;
  PluginClaims claims;
  const auto load = [&](const std::string& path, const Place& place) {
    const Result<std::string> digest = loadPlugin(path, claims);
    if (!digest) return problems.error(place, digest.error().message);
    code.emplace_back("plug-in " + path, *digest);
  };
  std::istringstream everywhere(Sources::variable(kPluginsVariable).value_or(""));
  for (std::string path; std::getline(everywhere, path, ':');) {
    if (!path.empty()) load(path, {});
  }
  std::vector<Setting> entries;
  if (list != nullptr) ValueType<std::vector<Setting>>::read(*list, entries, problems);
  for (const Setting& entry : entries) {
    if (expectScalar(entry, problems)) load(entry.place.resolve(entry.text), entry.place);
  }
  return code;
}

}  // namespace millrace
