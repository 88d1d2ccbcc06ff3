#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "formats/append_file.h"
#include "formats/file_roots.h"
#include "formats/line_format.h"
#include "topology/amqp/stable_ids.h"
#include "topology/api/registry.h"
#include "topology/base/log.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr size_t kMostHeld = 16384;
constexpr size_t kMostGatheredBytes = 4 << 20;
constexpr Duration kRetryPause = std::chrono::seconds(1);

// The lines for one file. It is plain data, since a pool thread writes it.
struct Write {
  std::string path;
  std::string lines;
  std::error_code error;
};

// A reader needs an id to tell a repeat by, and a message that a bolt has made has none of its own.
void appendWithId(std::string& lines, const Tuple& tuple) {
  const Lineage& lineage = tuple.lineage();
  if (!lineage.derived || !lineage.stable || tuple.message().headers().messageId.isSet()) {
    return appendJsonLine(lines, tuple.message());
  }
  Message named = tuple.message();
  named.editHeaders().messageId = amqp::messageIdOf(tuple);
  appendJsonLine(lines, named);
}

// While one batch is written and synced, the next one gathers.
class FileSink final : public Bolt {
 public:
  void describe(Keys& keys) override {
    keys.required("path", written_,
                  "The file to append to, which may have `##name##` variables; or `stdout` or "
                  "`stderr`.");
    keys.optional("format", format_,
                  "`jsonl`: each line is a whole message. `lines`: each line is a body.");
    keys.optional("sync", sync_, "Acks a message only when the disk has it, not just the system.");
  }

  void prepare(const Given& given, Declaration& declaration) override {
    declaration.sink = true;
    if (given.has("path") && written_.empty()) given.error("path", "give a file's path, or stdout");
    if (written_ == "stdout" || written_ == "-" || written_ == "/dev/stdout") {
      stream_ = STDOUT_FILENO;
    } else if (written_ == "stderr" || written_ == "/dev/stderr") {
      stream_ = STDERR_FILENO;
    } else if (!written_.empty()) {
      path_ = PathTemplate(written_, given.place("path"));
    }
    // Two writers to one pipe would mix their lines.
    declaration.singleton = stream_ >= 0;
  }

  void open(Collector& collector) override {
    collector_ = &collector;
    collector.limitHeld(kMostHeld);
    retry_ = collector.loop().timer([this] { write(); });
    if (stream_ >= 0 || !path_.text().isConstant()) return;
    const std::error_code error = appendLines(path_.text().source(), "", sync_);
    if (error && !canClear(error)) collector.abort(cannotWrite(path_.text().source(), error));
  }

  void execute(const Tuple& input, Collector& collector) override {
    const Result<Gathered*> found = gatheredFor(input.message());
    if (!found) return collector.settle(input, Status::reject(found.error().message));
    std::string& lines = (*found)->lines;
    const size_t start = lines.size();
    if (format_ == LineFormat::kJsonLines) {
      appendWithId(lines, input);
    } else {
      lines += bodyText(input.message(), scratch_);
      if (lines.size() == start || lines.back() != '\n') lines += '\n';
    }
    (*found)->tuples.push_back(collector.hold(input));
    gatheredBytes_ += lines.size() - start;
    if (gatheredBytes_ > kMostGatheredBytes) collector.limitHeld(1);
  }

  void flush() override {
    if (writes_ || gathered_.empty()) return;
    writes_ = std::make_shared<std::vector<Write>>();
    for (auto& [name, file] : gathered_) {
      writes_->push_back({std::move(file.path), std::move(file.lines)});
      waiting_.push_back(std::move(file.tuples));
    }
    gathered_.clear();
    gatheredBytes_ = 0;
    collector_->limitHeld(kMostHeld);
    write();
  }

  bool busy() const override { return writes_ || !gathered_.empty(); }

 private:
  struct Gathered {
    std::string path;
    std::string lines;
    std::vector<HeldTuple> tuples;
  };

  // Whether the fault is the machine's, which an operator can mend, and not the path's.
  static bool canClear(std::error_code error) {
    constexpr int kCodes[] = {ENOSPC, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, ENOMEM, ENXIO, ESTALE};
    return std::ranges::count(kCodes, error.value()) > 0;
  }

  std::string cannotWrite(const std::string& path, std::error_code error) const {
    return fmt::format("cannot write to {}: {}", stream_ >= 0 ? written_ : printable(path),
                       error.message());
  }

  Result<Gathered*> gatheredFor(const Message& message) {
    if (path_.text().isConstant() && !gathered_.empty()) return &gathered_.begin()->second;
    scratch_.clear();
    path_.text().append(scratch_, message);
    if (const auto found = gathered_.find(scratch_); found != gathered_.end())
      return &found->second;
    Result<std::string> path = path_.confine(scratch_, collector_->fileRoots());
    if (!path) return path.error();
    return &(gathered_[scratch_] = {*std::move(path)});
  }

  void write() {
    const auto work = [writes = writes_, stream = stream_, sync = sync_] {
      for (Write& each : *writes) {
        std::string_view rest = each.lines;
        if (rest.empty()) continue;
        each.error = stream >= 0 ? writeAll(stream, rest) : appendLines(each.path, rest, sync);
        each.lines.erase(0, each.error ? each.lines.size() - rest.size() : std::string::npos);
      }
    };
    collector_->loop().offload(work, [this] { answer(); });
    // A slow reader of a pipe, or a slow disk, is no reason for a replay.
    slow_ = collector_->loop().timer([this] { holdBack("waiting for " + written_); });
    if (!heldBack_) slow_->start(kRetryPause);
  }

  void answer() {
    slow_.reset();
    std::string obstacle;
    for (size_t i = 0; i < writes_->size(); ++i) {
      Write& each = (*writes_)[i];
      const std::error_code error = std::exchange(each.error, {});
      if (error && stream_ >= 0 && !canClear(error))
        return collector_->abort(cannotWrite("", error));
      if (error && (canClear(error) || path_.text().isConstant())) {
        obstacle = cannotWrite(each.path, error);
        continue;
      }
      const Status status = error ? Status::fail(cannotWrite(each.path, error)) : Status::ok();
      for (HeldTuple& tuple : std::exchange(waiting_[i], {})) tuple.settle(status);
      each.lines.clear();
    }
    if (obstacle != obstacle_) report(obstacle);
    if (!obstacle.empty()) {
      holdBack(std::move(obstacle));
      return retry_->start(kRetryPause);
    }
    writes_.reset();
    waiting_.clear();
    if (std::exchange(heldBack_, false)) collector_->proceed();
    flush();
  }

  void report(const std::string& obstacle) {
    obstacle_ = obstacle;
    const std::string& id = collector_->componentId();
    if (obstacle.empty()) return log::info(id + ": writing again");
    log::warn(fmt::format("{}: {}; holding messages back, and trying each second", id, obstacle));
  }

  void holdBack(std::string reason) {
    heldBack_ = true;
    collector_->holdBack(std::move(reason));
  }

  std::string written_;
  LineFormat format_ = LineFormat::kJsonLines;
  bool sync_ = true;
  int stream_ = -1;
  PathTemplate path_;

  Collector* collector_ = nullptr;
  // By the path as the template gave it.
  std::map<std::string, Gathered> gathered_;
  size_t gatheredBytes_ = 0;
  // The batch being written, and the tuples that wait for each of its files.
  std::shared_ptr<std::vector<Write>> writes_;
  std::vector<std::vector<HeldTuple>> waiting_;
  std::unique_ptr<Timer> retry_;
  std::unique_ptr<Timer> slow_;
  bool heldBack_ = false;
  // Why the last write failed, if it did.
  std::string obstacle_;
  std::string scratch_;
};

const Registration<FileSink> kFile("file", "Appends messages to a file or a standard stream.");

}  // namespace
}  // namespace millrace
