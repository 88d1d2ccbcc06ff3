#include "deploy/kubernetes/kubectl.h"

#include <cstdio>

#include "topology/api/child_process.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// kubectl logs each of its tries before it sums up.
std::string summaryOf(std::string_view said) {
  while (said.size() > 1 && said[0] == 'E' && std::isdigit(said[1]) != 0) {
    const size_t end = said.find('\n');
    if (end == std::string_view::npos) break;
    said.remove_prefix(end + 1);
  }
  return excerpt(said, 600);
}

Result<> execute(Kubectl::Words command, const Kubectl::Words& words, std::string_view input,
                 const std::function<bool(std::string_view)>& take) {
  command.insert(command.end(), words.begin(), words.end());
  const std::unique_ptr<EventLoop> loop = makeEventLoop();
  std::string said;
  std::optional<ChildProcess::Exit> exit;
  bool wanted = true;
  const auto child = ChildProcess::start(*loop, {std::move(command)},
                                         {[&](std::string_view piece) { wanted = take(piece); },
                                          [&](std::string_view piece) { said += piece; },
                                          [&](ChildProcess::Exit how) { exit = how; }});
  if (!child) return Error{child.error().message + "; --kubernetes needs it on the PATH"};
  if (!input.empty()) (*child)->write(input);
  (*child)->endInput();
  while (!exit && wanted) loop->turn(true);
  if (!exit || (exit->status == 0 && exit->signal == 0)) return {};
  return Error{"kubectl: " + (said.empty() ? exit->describe() : summaryOf(trim(said)))};
}

}  // namespace

Kubectl::Kubectl(const std::optional<std::string>& context,
                 const std::optional<std::string>& space) {
  if (context) common_.push_back("--context=" + *context);
  if (space) common_.push_back("--namespace=" + *space);
}

Result<std::string> Kubectl::run(Words words, std::string_view input) const {
  words.insert(words.begin(), "--request-timeout=10s");
  std::string output;
  const Result<> done = execute(common_, words, input, [&](std::string_view piece) {
    output += piece;
    return true;
  });
  if (!done) return done.error();
  return output;
}

Result<std::vector<JsonView>> Kubectl::get(Words words) const {
  words.insert(words.begin(), {"get", "--ignore-not-found", "--output=json"});
  const Result<std::string> output = run(std::move(words));
  if (!output) return output.error();
  if (trim(*output).empty()) return std::vector<JsonView>();
  const Result<JsonView> found = JsonView::parse(*output);
  if (!found) return Error{"kubectl: " + found.error().message};
  return (*found)["kind"].text() == "List" ? (*found)["items"].items() : std::vector{*found};
}

Result<> Kubectl::show(const Words& words) const {
  return execute(common_, words, {}, [](std::string_view piece) {
    return std::fwrite(piece.data(), 1, piece.size(), stdout) == piece.size() &&
           std::fflush(stdout) == 0;
  });
}

}  // namespace millrace
