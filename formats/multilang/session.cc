#include "formats/multilang/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "topology/base/log.h"
#include "topology/base/text.h"

namespace millrace::multilang {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLongestFrame = size_t{256} << 20;
constexpr size_t kSmallRead = 16 << 10;
constexpr size_t kLongestLogLine = 8 << 10;
constexpr Duration kShortestRestartPause = 50ms;
constexpr Duration kLongestRestartPause = 5s;
constexpr Duration kTimeToExit = 2s;

std::string quoted(std::string_view text) {
  return '"' + printable(excerpt(trim(text), 200)) + '"';
}

}  // namespace

Session::Session(const Program& program, Context& context, Owner& owner, std::string sources)
    : program_(program),
      context_(context),
      owner_(owner),
      sources_(std::move(sources)),
      pidFolder_(std::filesystem::temp_directory_path() / "millrace-pids-XXXXXX"),
      restart_(context.loop().timer([this] { start(); })),
      silence_(context.loop().timer([this] { checkSilence(); })) {
  if (::mkdtemp(pidFolder_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + pidFolder_);
  }
  context.holdBack("its program is starting");
  restart_->start({});
}

Session::~Session() {
  child_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(pidFolder_, ignored);
}

void Session::start() {
  startedAt_ = heardAt_ = context_.loop().now();
  Result<std::unique_ptr<ChildProcess>> child =
      ChildProcess::start(context_.loop(), program_.command,
                          {.output = [this](std::string_view data) { receive(data); },
                           .errorOutput = [this](std::string_view data) { logErrorOutput(data); },
                           .exited =
                               [this](ChildProcess::Exit exit) {
                                 stop(exit.describe(), exit.status == 0 && exit.signal == 0);
                               }});
  if (!child) return stop("did not start: " + child.error().message);
  child_ = *std::move(child);
  send(program_.handshake(context_, sources_, pidFolder_));
  flush();
  silence_->start(program_.timeout / 4);
}

void Session::stop(const std::string& what, bool finished) {
  logErrorOutput("\n");
  std::string reason = program_.command.arguments[0] + " " + what;
  if (const std::string_view rest = trim(frames_.unfinished()); !rest.empty()) {
    reason += "; its output ended with " + quoted(rest);
  }
  if (!lastError_.empty()) reason += "; it had reported: " + takeError();
  child_.reset();
  silence_->cancel();
  frames_ = {};
  unsent_.clear();
  ready_ = false;
  if (closing_) return;
  if (!everReady_) return context_.abort(reason + ", before it answered the multilang handshake");
  if (!owner_.stopped(reason, finished)) return;
  log::warn(fmt::format("{}: {}; restarting it", context_.componentId(), reason));
  context_.holdBack("its program is restarting");
  const bool ranForAWhile = context_.loop().now() - startedAt_ > kLongestRestartPause;
  restartPause_ = std::clamp(ranForAWhile ? Duration{} : restartPause_ * 2, kShortestRestartPause,
                             kLongestRestartPause);
  restart_->start(restartPause_);
}

void Session::flush() {
  if (child_ && !unsent_.empty()) child_->write(unsent_);
  unsent_.clear();
}

void Session::answerEmit(const Command& emit) {
  if (emit.task() != 0 || emit.text("need_task_ids") == "false") return;
  waitsForReplies_ = true;
  send("[]");
}

void Session::close() {
  closing_ = true;
  restart_->cancel();
  if (!child_) return;
  flush();
  child_->endInput();
  silence_->start(kTimeToExit);
}

void Session::receive(std::string_view data) {
  if (closing_) return;
  heardAt_ = context_.loop().now();
  frames_.add(data);
  while (const std::optional<std::string_view> frame = frames_.next()) {
    const Result<> handled = handleFrame(*frame);
    if (handled) continue;
    frames_ = {};
    return stop(handled.error().message);
  }
  if (frames_.unfinished().size() > kLongestFrame) {
    return stop("wrote 256 MB with no line that says end");
  }
  // Programs flush each frame, and waking for each would cost both sides more than the frame does.
  if (data.size() < kSmallRead && !waitsForReplies_ && owner_.hasBacklog())
    child_->pauseOutput(2ms);
}

Result<> Session::handleFrame(std::string_view frame) {
  // The frame outlives this message, which only carries it to the parser.
  const Message carrier(Bytes::literal(frame), BodyType::kBytes);
  const Result<const json::Document*> document = json::Document::of(carrier);
  const json::Node* root = document ? (*document)->root() : nullptr;
  if (root == nullptr || root->type != json::Type::kObject) {
    return Error{fmt::format("wrote {}, which is no multilang message (print other text to stderr)",
                             quoted(frame))};
  }
  const Command command{**document};
  const std::string_view name = command.name();
  if (name == "log" || name == "error") {
    constexpr int kInfo = 2;
    const int level =
        name == "error" ? kInfo + 2 : parseNumber<int>(command.text("level")).value_or(kInfo);
    const std::string text = excerpt(command.text("msg"), kLongestLogLine);
    if (name == "error") lastError_ = trim(text).substr(trim(text).rfind('\n') + 1);
    const auto write = level == kInfo + 1 ? log::warn : level == kInfo + 2 ? log::error : log::info;
    if (level != 0 && level != 1) write(context_.componentId() + ": " + text);
  } else if (!ready_) {
    if (command.find("pid") == nullptr) return Error{"wrote " + quoted(frame) + " and no pid"};
    ready_ = everReady_ = true;
    context_.proceed();
    owner_.started();
  } else if (name != "metrics") {
    // A program that gets work done between its deaths is restarted promptly.
    if (name == "ack" || name == "fail") restartPause_ = {};
    return owner_.handle(command);
  }
  return {};
}

void Session::logErrorOutput(std::string_view data) {
  for (const char c : data) {
    if (c != '\n') errorLine_ += c;
    if (c != '\n' && errorLine_.size() < kLongestLogLine) continue;
    if (!errorLine_.empty()) log::warn(context_.componentId() + ": " + errorLine_);
    errorLine_.clear();
  }
}

void Session::checkSilence() {
  const TimePoint now = context_.loop().now();
  if (ready_ && !owner_.awaitsAnswer()) heardAt_ = now;
  if (!closing_ && now - heardAt_ <= program_.timeout) return silence_->start(program_.timeout / 4);
  stop("was silent for its timeout of " + ValueType<Duration>::show(program_.timeout));
}

}  // namespace millrace::multilang
