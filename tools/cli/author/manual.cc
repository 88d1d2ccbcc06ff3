#include <fmt/core.h>

#include "tools/cli/command_line.h"

// The man page and the shell completion, made from what each verb declares.
namespace millrace {
namespace {

bool isOption(const Arguments::Argument& argument) {
  return argument.name.starts_with('-');
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '\\'  ? "\\e"
               : letter == '-' ? "\\-"
               : letter == '`' ? "\\(ga"
                               : std::string{letter};
  }
  return escaped;
}

void printVerb(const VerbEntry& entry) {
  const Arguments arguments = argumentsOf(*entry.verb);
  std::string usage = "millrace " + entry.name;
  for (const auto& argument : arguments.all) {
    if (!isOption(argument))
      usage += argument.required ? " " + argument.name : " [" + argument.name + "]";
  }
  fmt::print(".SS \"{}\"\n{}\n", roff(usage), roff(entry.summary));
  for (const auto& argument : arguments.all) {
    const bool takesValue = isOption(argument) && !std::holds_alternative<bool*>(argument.target);
    fmt::print(".TP\n\\fB{}\\fR{}\n{}\n", roff(argument.name), takesValue ? " \\fIVALUE\\fR" : "",
               roff(argument.help));
  }
}

class Manual final : public Verb {
 public:
  void describe(Arguments& /*arguments*/) override {}

  ExitStatus run() override {
    fmt::print(R"(.TH MILLRACE 1
.SH NAME
millrace \- {}
.SH SYNOPSIS
\fBmillrace\fR \fIVERB\fR [\fIARGUMENT\fR]...
.br
\fBmillrace \-\-version\fR
.SH VERBS
)",
               kProgramSummary);
    for (const VerbEntry& entry : verbs()) printVerb(entry);
    fmt::print(R"(.SH ENVIRONMENT
.TP
.B MILLRACE_HOME
Where topologies that are submitted to this machine are kept.
.TP
.B MILLRACE_PLUGINS
Plug-ins to load for every definition, separated by colons.
.SH EXIT STATUS
0 for success, 1 for a failure at run time, 2 for a wrong call or definition.
.SH SEE ALSO
The manual and the examples, in share/doc/millrace beneath the installation's prefix.
)");
    return ExitStatus::kSuccess;
  }
};

class Completion final : public Verb {
 public:
  void describe(Arguments& /*arguments*/) override {}

  ExitStatus run() override {
    std::string names;
    std::string cases;
    for (const VerbEntry& entry : verbs()) {
      names += entry.name + " ";
      cases += "    " + entry.name + ") words='";
      for (const auto& argument : argumentsOf(*entry.verb).all) {
        if (isOption(argument)) cases += argument.name + " ";
      }
      cases += "--help' ;;\n";
    }
    fmt::print(R"sh(# shellcheck shell=bash
_millrace() {{
  local words='' typed=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $typed == -* ]] || words=''
  ((COMP_CWORD > 1)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _millrace millrace
)sh",
               cases, names);
    return ExitStatus::kSuccess;
  }
};

const VerbRegistration<Manual> kManual("manual", "Prints the man page.");
const VerbRegistration<Completion> kCompletion("completion",
                                               "Prints a completion script for bash.");

}  // namespace
}  // namespace millrace
