#include <fmt/core.h>

#include <csignal>
#include <span>
#include <vector>

#include "tools/bench/rig.h"
#include "tools/bench/suite.h"
#include "topology/base/text.h"

namespace millrace::bench {

std::map<std::string, std::function<void(const Settings&)>>& suites() {
  static std::map<std::string, std::function<void(const Settings&)>> all;
  return all;
}

namespace {

int usage() {
  fmt::print(stderr,
             "usage: millrace_bench [SUITE]... [--seconds S] [--only ROWS] [--broker URL]\n"
             "                      [--size N] [--peers storm,camel,flink|none] [--chart FILE]\n");
  for (const auto& [name, run] : suites()) fmt::print(stderr, "  {}\n", name);
  return 2;
}

int run(std::span<char*> words) {
  if (words.size() == 2 && words[0] == kRigOption) return runRig(std::stoi(words[1]));
  Settings settings;
  std::vector<std::string> chosen;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string word = words[index];
    const std::string value = word.starts_with("--") && ++index < words.size() ? words[index] : "";
    if (suites().contains(word)) {
      chosen.push_back(word);
    } else if (word == "--seconds" && parseNumber<double>(value).value_or(0) > 0) {
      settings.duration = fromSeconds(*parseNumber<double>(value));
    } else if (word == "--only" || word == "--broker") {
      (word == "--only" ? settings.only : settings.brokerUrl) = value;
    } else if (word == "--size" && parseNumber<size_t>(value).value_or(0) > 0) {
      settings.size = parseNumber<size_t>(value);
    } else if (word == "--peers" || word == "--chart") {
      (word == "--peers" ? settings.peers : settings.chart) = value;
    } else {
      return usage();
    }
  }
  if (chosen.empty()) chosen = {"engine", "pipelines"};
  for (const std::string& name : chosen) suites().at(name)(settings);
  return 0;
}

}  // namespace
}  // namespace millrace::bench

int main(int count, char** words) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return millrace::bench::run(std::span(words, count).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "millrace_bench: %s\n", error.what());
    return 1;
  }
}
