#include "formats/multilang/program.h"

#include <fmt/core.h>

#include "formats/multilang/frames.h"
#include "formats/regex/regex.h"
#include "topology/config/run_time_files.h"

namespace millrace::multilang {
namespace {

void appendSetting(std::string& out, const Setting& setting, const Regex& bare) {
  if (setting.kind == Setting::Kind::kNull) {
    out += "null";
  } else if (setting.isScalar()) {
    bare.search(setting.text) ? void(out += setting.text) : appendString(out, setting.text);
  } else {
    out += setting.isMap() ? '{' : '[';
    for (const Setting& child : setting.children) {
      if (&child != setting.children.data()) out += ',';
      if (setting.isMap()) {
        appendString(out, child.key);
        out += ':';
      }
      appendSetting(out, child, bare);
    }
    out += setting.isMap() ? '}' : ']';
  }
}

}  // namespace

void Program::describe(Keys& keys) {
  keys.required("command", command.arguments,
                "The program and its arguments. No shell reads them.");
  keys.optional("directory", command.folder, "Where it runs. The default is this file's folder.");
  keys.optional("environment", environment_, "Variables to add to its environment.");
  keys.optional("conf", conf, "A map that the program gets as Storm's topology config.");
  outputs.describe(keys);
  keys.optional("timeout", timeout,
                "It is restarted if it owes an answer and is silent this long.");
}

void Program::prepare(const Given& given, Declaration& declaration) {
  if (given.has("command") && (command.arguments.empty() || command.arguments[0].empty())) {
    given.error("command", "give a list of the program and each argument, such as [python3, a.py]");
  }
  if (timeout <= Duration::zero()) given.error("timeout", "give a time above 0");
  expectMap(conf, given.problems());
  command.folder = locateWorkingFolder(given.place("directory"), command.folder, command.arguments);
  for (const auto& [name, value] : environment_) {
    command.environment.push_back(fmt::format("{}={}", name, value));
  }
  outputs.prepare(given, declaration);
}

std::string Program::handshake(const Context& context, std::string_view sources,
                               std::string_view pidFolder) const {
  Setting all = conf;
  all.children.push_back(Setting::scalar("topology.name", context.topologyName(), {}));
  std::string out = R"({"conf":)";
  // A setting is only text, so what reads as a number or a boolean is taken for one.
  appendSetting(out, all, *Regex::parse(R"(^(true|false|-?(0|[1-9]\d*)(\.\d+)?)\z)"));
  appendString(out += R"(,"pidDir":)", pidFolder);
  std::string id;
  appendString(id, context.componentId());
  out += fmt::format(R"(,"context":{{"taskid":{},"componentid":{},"task->component":{{)",
                     context.taskIndex() + 1, id);
  for (uint32_t task = 1; task <= context.taskCount(); ++task) {
    out += fmt::format(R"({}"{}":{})", task > 1 ? "," : "", task, id);
  }
  outputs.appendContext(out += "},");
  return out + fmt::format(R"(,"source->stream->fields":{}}}}})", sources);
}

}  // namespace millrace::multilang
