#include "tools/cli/command_line.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <iostream>

#include "tools/cli/definition_options.h"
#include "topology/base/text.h"
#include "topology/config/value_types.h"

namespace millrace {
namespace {

DefinitionOptions definitionOptions;

bool isFile(const Arguments::Argument& argument) {
  return argument.name == "FILE";
}

template <class T>
T readAmount(const std::string& option, const std::string& text) {
  if constexpr (std::is_same_v<T, Duration>) {
    // Thirty years, which the clock can still add to the present.
    constexpr double kLongestWait = 1e9;
    if (parseNumber<double>(text)) {
      return fromSeconds(std::min(readAmount<double>(option, text), kLongestWait));
    }
    Duration time{};
    Problems problems;
    ValueType<Duration>::read(Setting::scalar({}, text, {}), time, problems);
    if (problems.errorCount() == 0) return time;
    throw CLI::ValidationError(option, problems.all().front().message);
  } else {
    const std::optional<T> number = parseNumber<T>(text);
    if (number && !text.starts_with('-') && std::isfinite(*number)) return *number;
    throw CLI::ValidationError(option, "expected a number of 0 or more, got " + text);
  }
}

void addArgument(CLI::App& command, const Arguments::Argument& argument) {
  const auto add = [&]<class T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return command.add_flag(argument.name, *target, argument.help);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return command.add_option(argument.name, *target, argument.help)
          ->allow_extra_args(!argument.name.starts_with('-'));
    } else if constexpr (std::is_convertible_v<std::string, T>) {
      return command.add_option(argument.name, *target, argument.help);
    } else {
      const auto read = [target, name = argument.name](const std::string& text) {
        *target = readAmount<typename T::value_type>(name, text);
      };
      return command.add_option_function<std::string>(argument.name, read, argument.help)
          ->type_name("NUMBER");
    }
  };
  std::visit(add, argument.target)->required(argument.required);
}

// Empty unless a word that was left over is an option. The parser would list them all, backwards.
std::string unknownOptionOf(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with("--")) continue;
    const std::string given = word.substr(0, word.find('='));
    return command.get_name() + " has no option " + given + "; " + suggestion(given, names);
  }
  return {};
}

ExitStatus run(int count, char** words, const std::string& ownFile) {
  CLI::App app("Millrace: " + std::string(kProgramSummary) + ".",
               ownFile.empty() ? "millrace" : "");
  app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
  app.require_subcommand(1);
  std::ranges::sort(verbs(), {}, &VerbEntry::name);
  std::vector<std::string> names;
  for (const VerbEntry& entry : verbs()) {
    names.push_back(entry.name);
    CLI::App* command = app.add_subcommand(entry.name, entry.summary);
    for (const auto& argument : argumentsOf(*entry.verb).all) {
      if (ownFile.empty() || !isFile(argument)) {
        addArgument(*command, argument);
      } else {
        *std::get<std::string*>(argument.target) = ownFile;
      }
    }
  }
  if (count == 1 || std::string_view(words[1]) == "help") {
    const bool namesVerb = count > 2 && std::ranges::count(names, words[2]) > 0;
    (count == 1 ? std::cerr : std::cout)
        << (namesVerb ? app.get_subcommand(words[2])->help(app.get_name()) : app.help());
    return count == 1 ? ExitStatus::kWrongCall : ExitStatus::kSuccess;
  }
  if (words[1][0] != '-' && std::ranges::count(names, words[1]) == 0) {
    return complain(ExitStatus::kWrongCall, std::string("unknown verb \"") + words[1] + "\"; " +
                                                suggestion(words[1], names));
  }
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    for (const CLI::App* command : app.get_subcommands()) {
      const std::string unknown = error.get_exit_code() != 0 ? unknownOptionOf(*command) : "";
      if (!unknown.empty()) return complain(ExitStatus::kWrongCall, unknown);
    }
    return app.exit(error) == 0 ? ExitStatus::kSuccess : ExitStatus::kWrongCall;
  }
  if (const Result<> applied = definitionOptions.apply(); !applied) {
    return complain(ExitStatus::kWrongCall, applied.error().message);
  }
  const std::string chosen = app.get_subcommands().front()->get_name();
  return std::ranges::find(verbs(), chosen, &VerbEntry::name)->verb->run();
}

}  // namespace

Arguments argumentsOf(Verb& verb) {
  Arguments arguments;
  verb.describe(arguments);
  if (std::ranges::any_of(arguments.all, isFile)) definitionOptions.describe(arguments);
  return arguments;
}

int runCommandLine(int count, char** words, const std::string& ownFile) {
  // A closed socket or pipe must be an error from write, not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(run(count, words, ownFile));
  } catch (const std::exception& error) {
    return static_cast<int>(complain(ExitStatus::kRunTimeFailure, error.what()));
  }
}

}  // namespace millrace
