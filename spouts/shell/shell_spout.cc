#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "formats/multilang/session.h"
#include "spouts/file/dead_letter_file.h"
#include "topology/api/registry.h"
#include "topology/api/reliable_spout.h"

namespace millrace {
namespace {

using multilang::Command;

// The program works through its commands in order, so several may be on their way at once.
constexpr size_t kMostAskedAtOnce = 64;
constexpr Duration kShortestIdlePause = std::chrono::milliseconds(1);
constexpr Duration kLongestIdlePause = std::chrono::milliseconds(50);

enum class Answer { kAck, kFail };

Choices<Answer> choices(Answer /*tag*/) {
  return {{"ack", Answer::kAck}, {"fail", Answer::kFail}};
}

class ShellSpout final : public ReliableSpout, multilang::Session::Owner {
 public:
  void describe(Keys& keys) override {
    program_.describe(keys);
    ReliableSpout::describe(keys);
    keys.optional("deadLetter", deadLetterPath_, "The file for messages that fail.");
    keys.optional("afterDeadLetter", afterDeadLetter_, "What the program is then told of them.");
  }

  void prepare(const Given& given, Declaration& declaration) override {
    program_.prepare(given, declaration);
    retryPolicy().check(given);
    deadLetters_ = DeadLetterFile(given.place("deadLetter").resolve(deadLetterPath_));
  }

  void open(SpoutCollector& collector) override {
    ReliableSpout::open(collector);
    idle_ = collector.loop().timer([this] { resting_ = false; });
    session_.emplace(program_, collector, static_cast<Owner&>(*this), "{}");
  }

  void activate() override { setActive(true); }
  void deactivate() override { setActive(false); }
  void flush() override { session_->flush(); }

  void close() override {
    ReliableSpout::close();
    for (const Received& unused : std::exchange(received_, {})) answer(unused.tag, Answer::kFail);
    session_->close();
  }
  bool busy() const override { return session_ && session_->isClosing(); }

 private:
  // A tuple's id as the program spelled it, and which run of the program that was.
  struct Receipt {
    std::string id;
    uint64_t run = 0;
  };

  void setActive(bool active) {
    active_ = active;
    tell(active ? "activate" : "deactivate");
  }

  void tell(std::string_view command, std::string_view id = R"("")") {
    if (!session_->isReady()) return;
    session_->send(fmt::format(R"({{"command":"{}","id":{}}})", command, id));
    ++openTurns_;
  }

  bool poll(Received& next) override {
    if (received_.empty()) {
      finished_ ? collector().finish() : askForMore();
      return false;
    }
    next = std::move(received_.front());
    received_.pop_front();
    return true;
  }

  // Asks for twice what the last round gave. After an empty round it rests first.
  void askForMore() {
    if (!session_->isReady() || turnsUntilAnswered_ > 0 || resting_) return;
    for (size_t i = std::clamp<size_t>(emittedInRound_ * 2, 1, kMostAskedAtOnce); i > 0; --i) {
      tell("next");
    }
    emittedInRound_ = 0;
    turnsUntilAnswered_ = openTurns_;
  }

  void endTurn() {
    if (openTurns_ > 0) --openTurns_;
    if (turnsUntilAnswered_ == 0 || --turnsUntilAnswered_ > 0) return;
    resting_ = emittedInRound_ == 0;
    idlePause_ =
        resting_ ? std::clamp(idlePause_ * 2, kShortestIdlePause, kLongestIdlePause) : Duration{};
    if (resting_) idle_->start(idlePause_);
  }

  Result<> handle(const Command& command) override {
    if (command.name() == "sync") {
      endTurn();
      return {};
    }
    if (command.name() != "emit") {
      return Error{fmt::format("sent \"{}\", which is no command of a spout", command.name())};
    }
    if (command.task() != 0) return Error{"emitted to a chosen task, which only a bolt can do"};
    auto emitted = program_.outputs.read(command);
    if (!emitted) return emitted.error();
    Receipt receipt{.run = run_};
    if (const json::Node* id = command.find("id"); id && id->type == json::Type::kString) {
      multilang::appendString(receipt.id, command.text("id"));
    } else {
      receipt.id = command.text("id");
    }
    received_.push_back({.message = std::move(emitted->message),
                         .tag = receipts_.add(std::move(receipt)),
                         .stream = emitted->stream});
    ++emittedInRound_;
    session_->answerEmit(command);
    return {};
  }

  void answer(uint64_t tag, Answer answer) {
    const Receipt& receipt = receipts_[tag];
    if (receipt.run == run_ && !receipt.id.empty()) {
      tell(answer == Answer::kAck ? "ack" : "fail", receipt.id);
    }
    receipts_.release(tag);
  }

  void accept(uint64_t tag) override { answer(tag, Answer::kAck); }

  Result<> deadLetter(uint64_t tag, const Message& letter) override {
    Result<> stored = deadLetters_.append(letter, true, collector().componentId());
    answer(tag, stored ? afterDeadLetter_ : Answer::kFail);
    return stored;
  }

  void started() override {
    if (active_) tell("activate");
  }
  bool awaitsAnswer() const override { return openTurns_ > 0; }

  bool stopped(const std::string& /*reason*/, bool finished) override {
    ++run_;
    openTurns_ = turnsUntilAnswered_ = 0;
    finished_ = finished;
    return !finished;
  }

  multilang::Program program_;
  std::string deadLetterPath_ = "shell.dead.jsonl";
  Answer afterDeadLetter_ = Answer::kAck;
  DeadLetterFile deadLetters_;

  std::optional<multilang::Session> session_;
  uint64_t run_ = 0;
  bool active_ = false;
  bool finished_ = false;
  std::deque<Received> received_;
  Slots<Receipt> receipts_;
  // Commands that the program has not yet ended with `sync`, and how many of them lead up to the
  // last `next`.
  size_t openTurns_ = 0;
  size_t turnsUntilAnswered_ = 0;
  size_t emittedInRound_ = 0;
  bool resting_ = false;
  Duration idlePause_{};
  std::unique_ptr<Timer> idle_;
};

const Registration<ShellSpout> kShell("shell",
                                      "Runs a spout that speaks Storm's multilang protocol.");

}  // namespace
}  // namespace millrace
