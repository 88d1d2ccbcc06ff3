#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "topology/base/clock.h"

namespace millrace {

enum class ExitStatus { kSuccess = 0, kRunTimeFailure = 1, kWrongCall = 2 };

// A verb's command line. Only command_line.cc sees the parser, whose header is slow to compile.
struct Arguments {
  using Target =
      std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*,
                   std::optional<uint64_t>*, std::optional<double>*, std::optional<Duration>*>;
  struct Argument {
    // `FILE` for a positional one, `--workers` for an option. A bool is a flag, and a
    // Duration is seconds, or a time such as 5min.
    std::string name;
    Target target;
    std::string help;
    bool required = false;
  };

  void optional(std::string name, Target target, std::string help) {
    all.push_back({std::move(name), target, std::move(help), false});
  }
  void required(std::string name, Target target, std::string help) {
    all.push_back({std::move(name), target, std::move(help), true});
  }

  std::vector<Argument> all;
};

// One subcommand of `millrace`.
class Verb {
 public:
  virtual ~Verb() = default;
  virtual void describe(Arguments& arguments) = 0;
  virtual ExitStatus run() = 0;
};

struct VerbEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Verb> verb;
};

std::vector<VerbEntry>& verbs();

// At namespace scope: `const VerbRegistration<Send> kSend("send", "Sends JSON lines to a queue.");`
template <class T>
struct VerbRegistration {
  VerbRegistration(std::string name, std::string summary) {
    verbs().push_back({std::move(name), std::move(summary), std::make_unique<T>()});
  }
};

// Prints `millrace: MESSAGE` on stderr and returns `status`.
ExitStatus complain(ExitStatus status, std::string_view message);

}  // namespace millrace
