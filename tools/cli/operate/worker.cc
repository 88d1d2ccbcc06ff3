#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "deploy/local/local_scheduler.h"
#include "tools/cli/operate/scheduler_verb.h"
#include "topology/base/log.h"

namespace millrace {
namespace {

// Becomes a new run of `program` with the same arguments, and the same pid for its scheduler.
ExitStatus startOver(const std::string& program) {
  std::vector<std::string> words;
  std::ifstream commandLine("/proc/self/cmdline");
  for (std::string word; std::getline(commandLine, word, '\0');) words.push_back(word);
  commandLine.close();
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  ::execv(program.c_str(), pointers.data());
  return complain(ExitStatus::kRunTimeFailure,
                  fmt::format("cannot start {} again: {}", program, std::strerror(errno)));
}

class RunWorker final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FOLDER", &folder_, "Where the scheduler keeps the topology's record.");
    arguments.optional("--index", &index_,
                       "In a cluster, which worker this is. Without it, it runs them all.");
    arguments.optional("--listen", &listen_, "IP:PORT for the other workers; one for each thread.");
    arguments.optional("--http", &http_,
                       "HOST:PORT for status and health; a free port on loopback by default.");
  }

  ExitStatus run() override {
    const Result<NodeOptions> options = readOptions();
    if (!options) return complain(ExitStatus::kWrongCall, options.error().message);
    const std::string program = ownProgram();
    const NodeFolder folder(folder_);
    if (index_) log::setProcessName(fmt::format("worker {}", *index_));
    const Result<NodeEnd> end = index_ ? runNode(folder, *options) : runLocalNode(folder, *options);
    if (!end) return complain(ExitStatus::kRunTimeFailure, end.error().message);
    return *end == NodeEnd::kRestart ? startOver(program) : ExitStatus::kSuccess;
  }

 private:
  Result<NodeOptions> readOptions() const {
    if (index_ >= TopologyConfig::kMostWorkers)
      return Error{fmt::format("--index must be below {}", TopologyConfig::kMostWorkers)};
    NodeOptions options{index_};
    for (const std::string& text : listen_) {
      const Result<http::Address> address = http::Address::parse(text);
      if (!address) return Error{"--listen: " + address.error().message};
      options.listen.push_back(*address);
    }
    const Result<http::Address> address = http::Address::parse(http_);
    if (!address) return Error{"--http: " + address.error().message};
    options.http = *address;
    return options;
  }

  std::string folder_;
  std::optional<uint64_t> index_;
  std::vector<std::string> listen_;
  std::string http_ = http::Address().text();
};

const VerbRegistration<RunWorker> kWorker("worker",
                                          "What a scheduler starts for a submitted topology.");

}  // namespace
}  // namespace millrace
