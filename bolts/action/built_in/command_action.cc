#include <fmt/core.h>
#include <sysexits.h>

#include <algorithm>
#include <list>

#include "bolts/action/built_in/exchange.h"
#include "bolts/action/built_in/inline_script.h"
#include "topology/api/child_process.h"
#include "topology/base/log.h"
#include "topology/base/text.h"
#include "topology/config/run_time_files.h"

namespace millrace {
namespace {

// A program says why it failed at the end of what it prints.
constexpr size_t kErrorOutputKept = 1000;

// A negative number does not.
bool looksLikeOption(std::string_view text) {
  return text.starts_with('-') &&
         (text.find_first_not_of("0123456789.", 1) != text.npos || !parseNumber<double>(text));
}

class CommandAction final : public ExchangeAction {
 public:
  CommandAction() : ExchangeAction(std::chrono::seconds(30), 4) {}

  void describe(Keys& keys) override {
    keys.required("Command", arguments_,
                  "The program and its arguments, which may have variables. No shell reads them.");
    keys.optional("Environment", environment_, "Variables to add, whose values are templates.");
    keys.optional("Directory", folder_, "Where it runs. The default is this file's folder.");
    ExchangeAction::describe(keys);
  }

  void check(const Given& given) override {
    ExchangeAction::check(given);
    std::vector<std::string> words(arguments_.size());
    std::ranges::transform(arguments_, words.begin(), &Template::source);
    folder_ = locateWorkingFolder(given.place("Directory"), folder_, words);
    for (const auto& [name, value] : environment_) {
      if (name.empty() || name.find('=') != std::string::npos) {
        given.error("Environment", fmt::format("\"{}\" can't be a variable's name", name));
      }
    }
    if (!given.has("Command")) return;
    if (arguments_.empty() || arguments_[0].source().empty() ||
        (given.find("Command")->isScalar() &&
         arguments_[0].source().find(' ') != std::string::npos)) {
      given.error("Command", "give a list of the program and each argument, such as [wc, -l]");
    } else if (!arguments_[0].isConstant()) {
      given.error("Command", "a message can't choose the program; use variables only after it");
    } else if (fillsInScript(arguments_)) {
      given.error("Command",
                  R"(a variable's value would be run as a script; pass it as an argument: )"
                  R"([sh, -c, 'echo "$1"', --, '##name##'])");
    }
  }

  void open(Context& context) override { context_ = &context; }

  void start(const Tuple& input, Answer answer) override {
    const Result<ChildProcess::Command> command = commandFor(input.message());
    if (!command) return answer({Status::reject(command.error().message)});
    const auto run = runs_.insert(runs_.end(), {&input, std::move(answer)});
    Result<std::unique_ptr<ChildProcess>> child = ChildProcess::start(
        context_->loop(), *command,
        {.output = [this, run](std::string_view text) { addOutput(run, text); },
         .errorOutput = [run](std::string_view text) { addErrorOutput(*run, text); },
         .exited = [this, run](ChildProcess::Exit exit) { finish(run, conclude(*run, exit)); }});
    if (!child) return finish(run, {Status::fail(child.error().message + " (in " + folder_ + ")")});
    run->child = *std::move(child);
    run->child->write(textToSend(input.message()));
    run->child->endInput();
    run->deadline = context_->loop().timer([this, run] {
      const std::string limit = ValueType<Duration>::show(timeout());
      finish(run, {Status::fail(reason(*run, "was killed after its Timeout of " + limit))});
    });
    run->deadline->start(timeout());
  }

 private:
  struct Run {
    const Tuple* input;
    Answer answer;
    std::string output;
    std::string errorOutput;
    std::unique_ptr<ChildProcess> child;
    std::unique_ptr<Timer> deadline;
  };
  using RunHandle = std::list<Run>::iterator;

  Result<ChildProcess::Command> commandFor(const Message& message) const {
    ChildProcess::Command command{.folder = folder_};
    bool optionsEnded = false;
    for (const Template& argument : arguments_) {
      const std::string& text = command.arguments.emplace_back(argument.fill(message));
      if (!optionsEnded && looksLikeOption(text) && !argument.source().starts_with('-')) {
        return Error{fmt::format(R"({} gives "{}", which would be taken for an option; put "--" )"
                                 "before it in Command",
                                 argument.source(), printable(excerpt(text, 40)))};
      }
      optionsEnded = optionsEnded || argument.source() == "--";
    }
    for (const auto& [name, value] : environment_) {
      command.environment.push_back(name + "=" + value.fill(message));
    }
    const auto hasNul = [](const std::string& text) { return text.find('\0') != text.npos; };
    if (std::ranges::any_of(command.arguments, hasNul) ||
        std::ranges::any_of(command.environment, hasNul)) {
      return Error{"an argument or environment variable can't hold a NUL character"};
    }
    return command;
  }

  void addOutput(RunHandle run, std::string_view text) {
    run->output += text;
    if (run->output.size() <= longestReply()) return;
    finish(run, {Status::reject(reason(*run, "wrote more than MaxReplySize"))});
  }

  static void addErrorOutput(Run& run, std::string_view text) {
    run.errorOutput += text;
    if (run.errorOutput.size() <= kErrorOutputKept) return;
    run.errorOutput.replace(0, run.errorOutput.size() - kErrorOutputKept, "...");
  }

  std::string reason(const Run& run, std::string_view what) const {
    const std::string said = printable(trim(run.errorOutput));
    return fmt::format("{} {}{}{}", arguments_[0].source(), what, said.empty() ? "" : ": ", said);
  }

  Escalation conclude(Run& run, ChildProcess::Exit exit) const {
    std::string what = reason(run, exit.describe());
    if (exit.signal != 0 || exit.status == EX_TEMPFAIL) return {Status::fail(std::move(what))};
    if (exit.status != 0) return {Status::reject(std::move(what))};
    if (!trim(run.errorOutput).empty()) log::warn(context_->componentId() + ": " + what);
    return withReply(run.input->message(), std::move(run.output));
  }

  void finish(RunHandle run, Escalation result) {
    const Answer answer = std::move(run->answer);
    runs_.erase(run);
    answer(std::move(result));
  }

  std::vector<Template> arguments_;
  NamedValues<Template> environment_;
  std::string folder_;

  Context* context_ = nullptr;
  std::list<Run> runs_;
};

const ActionRegistration<CommandAction> kCommand("command");

}  // namespace
}  // namespace millrace
