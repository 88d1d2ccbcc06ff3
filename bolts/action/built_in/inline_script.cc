#include "bolts/action/built_in/inline_script.h"

#include "formats/regex/regex.h"

namespace millrace {
namespace {

// Each is a regex.
struct Interpreter {
  std::string_view program;
  std::string_view scriptOption;
  // Those whose value is the next argument, and no script.
  std::string_view valuedOption;
};

constexpr Interpreter kInterpreters[] = {
    {"(^|/)(ba|da|a|k|z)?sh$", "^-[A-Za-z]*c", "^[-+][A-Za-z]*[oO]$|^--(rcfile|init-file)$"},
    {"(^|/)python[0-9.]*$", "^-[A-VYZa-ln-z]*c", "^-[WX]$"},
    {"(^|/)(perl|ruby)[0-9.]*$", "^-[0-9alnpwW]*[eE]", "^-[Ir]$"},
    {"(^|/)node(js)?$", "^(-[ep]|--eval|--print)", "^(-r|--require|--import)$"},
    {"(^|/)php[0-9.]*$", "^-[rBRE]", "^-[cd]$"}};

bool matches(std::string_view pattern, const Template& word) {
  return Regex::parse(pattern)->search(word.source());
}

// Options may stand between `-c` and its script. Once they end, the rest belongs to the script.
bool hasVariableInScript(const Interpreter& interpreter, std::span<const Template> arguments) {
  bool awaitsScript = false;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const Template& word = arguments[at];
    const bool isOption = matches("^[-+]", word);
    if (!awaitsScript && (!isOption || word.source() == "--")) return false;
    awaitsScript = awaitsScript || matches(interpreter.scriptOption, word);
    if (awaitsScript && !word.isConstant()) return true;
    if (matches(interpreter.valuedOption, word)) ++at;
    awaitsScript = awaitsScript && isOption;
  }
  return false;
}

}  // namespace

// The interpreter may come after a program that starts it, such as `env`.
bool fillsInScript(std::span<const Template> command) {
  for (size_t at = 0; at < command.size(); ++at) {
    for (const Interpreter& interpreter : kInterpreters) {
      if (matches(interpreter.program, command[at]) &&
          hasVariableInScript(interpreter, command.subspan(at + 1))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace millrace
