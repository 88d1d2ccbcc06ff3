#include "bolts/action/built_in/inline_script.h"

#include "formats/regex/regex.h"

namespace millrace {
namespace {

struct Interpreter {
  Interpreter(std::string_view programs, std::string_view scriptOptions,
              std::string_view valuedOptions)
      : program(*Regex::parse(programs)),
        scriptOption(*Regex::parse(scriptOptions)),
        valuedOption(*Regex::parse(valuedOptions)) {}

  Regex program;
  Regex scriptOption;
  // Those whose value is the next argument, and no script.
  Regex valuedOption;
};

std::span<const Interpreter> interpreters() {
  static const Interpreter kAll[] = {
      {"(^|/)(ba|da|a|k|z)?sh$", "^-[A-Za-z]*c", "^[-+][A-Za-z]*[oO]$|^--(rcfile|init-file)$"},
      {"(^|/)python[0-9.]*$", "^-[A-VYZa-ln-z]*c", "^-[WX]$"},
      {"(^|/)(perl|ruby)[0-9.]*$", "^-[0-9alnpwW]*[eE]", "^-[Ir]$"},
      {"(^|/)node(js)?$", "^(-[ep]|--eval|--print)", "^(-r|--require|--import)$"},
      {"(^|/)php[0-9.]*$", "^-[rBRE]", "^-[cd]$"}};
  return kAll;
}

// Options may stand between `-c` and its script. Once they end, the rest belongs to the script.
bool hasVariableInScript(const Interpreter& interpreter, std::span<const Template> arguments) {
  bool awaitsScript = false;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at].source();
    const bool isOption = word.starts_with('-') || word.starts_with('+');
    if (!awaitsScript && (!isOption || word == "--")) return false;
    awaitsScript = awaitsScript || interpreter.scriptOption.search(word);
    if (awaitsScript && !arguments[at].isConstant()) return true;
    if (interpreter.valuedOption.search(word)) ++at;
    awaitsScript = awaitsScript && isOption;
  }
  return false;
}

}  // namespace

// The interpreter may come after a program that starts it, such as `env`.
bool fillsInScript(std::span<const Template> command) {
  for (size_t at = 0; at < command.size(); ++at) {
    for (const Interpreter& interpreter : interpreters()) {
      if (interpreter.program.search(command[at].source()) &&
          hasVariableInScript(interpreter, command.subspan(at + 1))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace millrace
