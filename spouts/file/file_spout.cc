#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "formats/line_format.h"
#include "spouts/file/dead_letter_file.h"
#include "spouts/file/line_reader.h"
#include "spouts/file/spool.h"
#include "topology/api/registry.h"
#include "topology/api/reliable_spout.h"
#include "topology/base/file_descriptor.h"
#include "topology/base/text.h"
#include "topology/base/utf16.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

class FileSpout final : public ReliableSpout {
 public:
  void describe(Keys& keys) override {
    keys.required("path", path_, "The file to read, or `stdin`.");
    keys.optional("format", format_,
                  "`jsonl`: each line is a whole message. `lines`: each line is a body.");
    keys.optional("deadLetter", deadLetterPath_,
                  "The file for messages that fail. The default is the path plus `.dead.jsonl`.");
    keys.optional("maxLineSize", longestLine_, "A longer line stops the topology.");
    ReliableSpout::describe(keys);
  }

  void prepare(const Given& given, Declaration& declaration) override {
    ReliableSpout::prepare(given, declaration);
    declaration.singleton = true;
    if (given.has("path") && path_.empty()) given.error("path", "give a file's path, or stdin");
    isStdin_ = path_ == "stdin" || path_ == "-" || path_ == "/dev/stdin";
    path_ = isStdin_ ? "stdin" : given.place("path").resolve(path_);
    deadLetterPath_ = deadLetterPath_.empty() ? path_ + ".dead.jsonl"
                                              : given.place("deadLetter").resolve(deadLetterPath_);
    deadLetters_ = DeadLetterFile(deadLetterPath_);
    std::error_code absent;
    if (deadLetterPath_ == path_ || std::filesystem::equivalent(deadLetterPath_, path_, absent)) {
      given.error("deadLetter", "this is the file being read; name another");
    }
    if (readsOnlyOnce()) Spool::reserve(path_);
  }

  void open(SpoutCollector& collector) override {
    ReliableSpout::open(collector);
    file_ = FileDescriptor(isStdin_ ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file_) return stop(std::strerror(errno));
    const bool inherited = isStdin_ || path_.starts_with("/dev/fd/");
    Result<std::unique_ptr<Spool>> spool = Spool::open(path_, file_.get(), inherited);
    if (!spool) return stop(spool.error().message);
    spool_ = *std::move(spool);
    if (!spool_) {
      reader_.emplace(file_.get(), longestLine_.bytes);
      return;
    }
    reader_.emplace([this](char* to, size_t size) { return spool_->read(to, size); },
                    longestLine_.bytes, spool_->linesBefore());
  }

  void flush() override {
    if (spool_) spool_->trim(reader_->lineNumber() + 1, reader_->place());
  }

  void close() override {
    const uint64_t unfinished = collector().counts().pending();
    ReliableSpout::close();
    if (unfinished > 0 && readsOnlyOnce()) {
      collector().abort(fmt::format("stopped with {} lines of {} unfinished", unfinished, path_));
    }
    if (const Result<> synced = deadLetters_.sync(); !synced)
      collector().abort(synced.error().message);
  }

 private:
  bool readsOnlyOnce() const {
    std::error_code absent;
    return isStdin_ || std::filesystem::is_other(path_, absent);
  }

  bool poll(Received& next) override {
    while (!ended_ && !(spool_ && spool_->isFull())) {
      const uint64_t place = reader_->place();
      Bytes line;
      switch (reader_->next(line)) {
        case LineReader::Step::kLine:
          if (!read(line, next)) break;
          if (spool_) spool_->hold(next.tag, place);
          return true;
        case LineReader::Step::kWait: awaitInput(); return false;
        case LineReader::Step::kEnd:
          ended_ = true;
          collector().finish();
          break;
        case LineReader::Step::kTooLong:
          stop(fmt::format("line {} is longer than {} bytes; raise maxLineSize",
                           reader_->lineNumber() + 1, longestLine_.bytes));
          break;
        case LineReader::Step::kError: stop(std::strerror(errno)); break;
      }
    }
    return false;
  }

  // False for a line that holds no message.
  bool read(const Bytes& line, Received& next) {
    next.tag = reader_->lineNumber();
    const std::string_view text = next.tag == 1 ? withoutBom(line) : line.view();
    if (next.tag == 1 && isMarkedUtf16(text)) {
      stop("it is UTF-16; save it as UTF-8");
      return false;
    }
    if (next.tag == 1 && reader_->isAtEnd() && trim(text).find('\r') != std::string_view::npos) {
      stop("it has CR but no LF; end each line with LF or CRLF");
      return false;
    }
    if (format_ == LineFormat::kLines ? text.empty() : trim(text).empty()) return false;
    if (format_ == LineFormat::kJsonLines) {
      Result<Message> parsed = parseJsonLine(text);
      if (parsed) {
        next.message = *std::move(parsed);
        return true;
      }
      next.unreadable = fmt::format("{}:{}: {}; to take each line as a body, set format: lines",
                                    path_, next.tag, parsed.error().message);
    }
    next.message.setBody(line.slice(text), isUtf8(text) ? BodyType::kText : BodyType::kBytes);
    return true;
  }

  // The event itself is what brings the next call. Watching only now keeps the loop from spinning
  // on input that the topology has no room for.
  void awaitInput() {
    if (watch_) return watch_->want(true, false);
    watch_ = collector().loop().watch(
        file_.get(), [this](bool /*readable*/, bool /*writable*/) { watch_->want(false, false); });
  }

  void accept(uint64_t tag) override {
    if (spool_) spool_->release(tag);
  }

  Result<> deadLetter(uint64_t tag, const Message& letter) override {
    Message placed = letter;
    placed.setProperty(Bytes::literal("millrace_line"), Value::integer(static_cast<int64_t>(tag)));
    // A file keeps its own copy, so one sync at the end is enough.
    Result<> stored = deadLetters_.append(placed, false, collector().componentId());
    if (stored) accept(tag);
    return stored;
  }

  void stop(std::string_view why) {
    ended_ = true;
    collector().abort(fmt::format("cannot read {}: {}", path_, why));
  }

  std::string path_;
  LineFormat format_ = LineFormat::kJsonLines;
  std::string deadLetterPath_;
  ByteSize longestLine_{256 << 20};
  bool isStdin_ = false;

  FileDescriptor file_;
  std::unique_ptr<Spool> spool_;
  std::optional<LineReader> reader_;
  bool ended_ = false;
  std::unique_ptr<Watch> watch_;
  DeadLetterFile deadLetters_;
};

const Registration<FileSpout> kFile("file", "Reads messages from a file or standard input.");

}  // namespace
}  // namespace millrace
