#include <fmt/chrono.h>

#include "tools/cli/messages/letter_verb.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

class DeadLetters final : public LetterVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--json", &json_, "Prints each letter whole, as a JSON line.");
    LetterVerb::describe(arguments);
  }

 private:
  // It prints last, so that a reader that stops early can't interrupt the letters' return.
  void work() override {
    goThrough(true);
    if (!json_ && !lines_.empty()) {
      lines_.insert(0, row("LETTER", "TIME (UTC)", "BOLT", "TRIES", "REASON"));
    }
    print(lines_);
  }

  std::optional<amqp::Destination> visit(const Message& letter) override {
    const std::string handle = amqp::handleOf(letter);
    if (json_) {
      appendJsonLine(lines_, letter, std::array{ExtraKey{"letter", handle}});
    } else {
      lines_ += row(handle, timeText(amqp::timeOf(letter)), textOf(letter, "millrace_bolt"),
                    textOf(letter, "millrace_attempts"), reasonOf(letter));
    }
    return std::nullopt;
  }

  static std::string timeText(int64_t milliseconds) {
    std::tm parts{};
    const std::time_t seconds = milliseconds / 1000;
    if (milliseconds <= 0 || !gmtime_r(&seconds, &parts)) return {};
    return fmt::format("{:%F %T}", parts);
  }

  static std::string row(std::string_view handle, std::string_view time, std::string_view bolt,
                         std::string_view tries, std::string_view reason) {
    const auto cell = [](std::string_view text) { return text.empty() ? "-" : printable(text); };
    return fmt::format("{:12}  {:19}  {:12}  {:>5}  {}\n", handle, cell(time), cell(bolt),
                       cell(tries), cell(reason));
  }

  bool json_ = false;
  std::string lines_;
};

const VerbRegistration<DeadLetters> kDeadLetters(
    "dead-letters", "Lists dead letters with their reasons, and leaves them in their queue.");

}  // namespace
}  // namespace millrace
