#include "deploy/local/local_scheduler.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "deploy/local/log_file.h"
#include "deploy/supervisor/supervisor.h"
#include "topology/config/document.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

FileDescriptor openLock(const NodeFolder& folder, std::string_view name) {
  return FileDescriptor(::open(folder.path(name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

// The kernel names the lock's holder, so a pid that has been used again is never signalled.
pid_t runningProcess(const NodeFolder& folder) {
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool known = ::fcntl(openLock(folder, "running").get(), F_GETLK, &lock) == 0;
  return known && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

bool waitUntil(const std::function<bool()>& holds, Duration limit) {
  for (const TimePoint deadline = Clock::now() + limit; !holds();) {
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

class LocalScheduler final : public Scheduler {
 public:
  explicit LocalScheduler(std::string program) : program_(std::move(program)) {}

  uint32_t defaultThreads(uint32_t workers) const override {
    constexpr uint32_t kMostByDefault = 8;
    return std::clamp(usableCores() / workers, 1U, kMostByDefault);
  }

  Result<std::vector<std::string>> names() override {
    std::vector<std::string> found;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(home_, absent)) {
      if (fs::exists(entry.path() / "record", absent)) found.push_back(entry.path().filename());
    }
    std::ranges::sort(found);
    return found;
  }

  Result<std::optional<Stored>> read(const std::string& name) override {
    if (std::error_code absent; !fs::exists(folderOf(name).path("record"), absent))
      return std::optional<Stored>();
    Result<Stored> stored = folderOf(name).read();
    if (!stored) return stored.error();
    return std::optional(*std::move(stored));
  }

  Result<bool> write(const Stored& stored) override {
    const NodeFolder folder = folderOf(stored.record.name());
    std::error_code seenBelow;
    fs::create_directories(home_, seenBelow);
    if (::mkdir(folder.path().c_str(), 0700) != 0 && errno != EEXIST) {
      return Error{fmt::format("cannot make {}: {}; set MILLRACE_HOME to another folder",
                               folder.path(), std::strerror(errno))};
    }
    const FileDescriptor editing = openLock(folder, "editing");
    ::flock(editing.get(), LOCK_EX);
    const Result<Document> current = Document::read(folder.path("record"));
    if ((current ? current->text : "") != stored.version) return false;
    Result<> written = folder.replace("secrets", stored.secrets.SerializeAsString());
    if (written) written = folder.replace("record", stored.record.SerializeAsString());
    if (!written) return written.error();
    return true;
  }

  // The one process follows the record's number of workers by itself.
  Result<> arrange(const proto::Record& record) override {
    const NodeFolder folder = folderOf(record.name());
    if (runningProcess(folder) != 0) return {};
    ::unlink(folder.path("address").c_str());
    if (const int error = spawn(folder); error != 0) {
      return Error{fmt::format("cannot start {}: {}", program_, std::strerror(error))};
    }
    waitUntil([&] { return fs::exists(folder.path("address")); }, std::chrono::seconds(5));
    return {};
  }

  Result<> remove(const std::string& name) override {
    const NodeFolder folder = folderOf(name);
    // The second signal ends the drain, which the caller has already waited for.
    for (const auto& [signal, patience] : {std::pair(SIGTERM, 1), {SIGTERM, 10}, {SIGKILL, 10}}) {
      if (const pid_t process = runningProcess(folder); process > 0) ::kill(process, signal);
      waitUntil([&] { return runningProcess(folder) == 0; }, std::chrono::seconds(patience));
    }
    std::error_code error;
    fs::remove_all(folder.path(), error);
    if (error) return Error{fmt::format("cannot remove {}: {}", folder.path(), error.message())};
    return {};
  }

  Result<std::vector<Placement>> placements(const std::string& name) override {
    const NodeFolder folder = folderOf(name);
    Placement node{.host = hostName()};
    if (runningProcess(folder) == 0) {
      node.trouble = "its process is not running; submit it again, or see `millrace logs`";
    } else if (const Result<Document> address = Document::read(folder.path("address"))) {
      node.url = address->text;
    }
    return std::vector{node};
  }

  Result<> printLogs(const std::string& name, uint64_t lines, bool follow) override {
    return printLogFile(folderOf(name).path("log"), lines, follow);
  }

 private:
  NodeFolder folderOf(const std::string& name) const { return NodeFolder(home_ / name); }

  int spawn(const NodeFolder& folder) const {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder.path("log").c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const std::array<const char*, 4> words{program_.c_str(), "worker", folder.path().c_str(),
                                           nullptr};
    const int error = ::posix_spawn(nullptr, program_.c_str(), &files, &attributes,
                                    const_cast<char* const*>(words.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
  }

  std::string program_;
  fs::path home_ = homeFolder();
};

}  // namespace

std::string homeFolder() {
  const auto variable = [](const char* name) {
    return fs::path(::getenv(name) != nullptr ? ::getenv(name) : "");
  };
  if (!variable("MILLRACE_HOME").empty()) return fs::absolute(variable("MILLRACE_HOME"));
  if (!variable("XDG_STATE_HOME").empty()) return variable("XDG_STATE_HOME") / "millrace";
  return fs::absolute(variable("HOME") / ".local/state/millrace");
}

std::unique_ptr<Scheduler> makeLocalScheduler(std::string program) {
  return std::make_unique<LocalScheduler>(std::move(program));
}

Result<NodeEnd> runLocalNode(const NodeFolder& folder, NodeOptions options) {
  const FileDescriptor running = openLock(folder, "running");
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(running.get(), F_SETLK, &lock) != 0) {
    return Error{fmt::format("{} is missing, or another process is running it", folder.path())};
  }
  options.listening = [&](const std::string& url) {
    if (const Result<> noted = folder.replace("address", url); !noted)
      throw std::runtime_error(noted.error().message);
  };
  options.tend = [&] {
    shortenLogFile(folder.path("log"));
    return ::access(folder.path().c_str(), F_OK) == 0;
  };
  return runNode(folder, options);
}

}  // namespace millrace
