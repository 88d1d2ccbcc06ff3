#include "tests/cluster_rig/target.h"

namespace millrace::test {

Words Target::command(Words words) const {
  words.insert(words.end(), options.begin(), options.end());
  return millraceCommand(std::move(words));
}

Finished Target::attempt(Words words, const Words& moreEnvironment) const {
  Words all = environment;
  all.insert(all.end(), moreEnvironment.begin(), moreEnvironment.end());
  return Process(command(std::move(words)), {.environment = all}).wait();
}

std::string Target::run(Words words) const {
  return outputOf(command(std::move(words)), {.environment = environment});
}

JsonView Target::status(const std::string& name) const {
  return jsonOf(run({"status", name, "--json"}));
}

Words Target::ofWorkers(const std::string& name, std::string_view member) const {
  Words all;
  for (const JsonView& worker : status(name)["workers"].items()) {
    all.push_back(worker[member].text());
  }
  return all;
}

JsonView jsonOf(std::string_view text) {
  const Result<JsonView> parsed = JsonView::parse(text);
  if (!parsed) throw std::runtime_error(parsed.error().message);
  return *parsed;
}

}  // namespace millrace::test
