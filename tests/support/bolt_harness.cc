#include "tests/support/bolt_harness.h"

#include <stdexcept>

#include "proto/control.pb.h"
#include "topology/message/json_line.h"
#include "topology/runtime/trial.h"

namespace millrace::test {
namespace {

Document documentOf(const std::string& definition) {
  return {std::make_shared<SourceFile>(SourceFile{"definition"}), definition};
}

}  // namespace

std::vector<Message> FeedResult::on(std::string_view stream) const {
  std::vector<Message> messages;
  for (const Output& output : outputs) {
    if (output.stream == stream) messages.push_back(output.message);
  }
  return messages;
}

std::vector<std::string> FeedResult::bodies(std::string_view stream) const {
  std::vector<std::string> texts;
  for (const Message& message : on(stream)) texts.push_back(message.body().str());
  return texts;
}

std::vector<std::string> FeedResult::streams() const {
  std::vector<std::string> names;
  names.reserve(outputs.size());
  for (const Output& output : outputs) names.push_back(output.stream);
  return names;
}

struct BoltHarness::State {
  FeedResult result;
  std::unique_ptr<Trial> trial;
};

BoltHarness::BoltHarness(const std::string& definition, std::vector<std::string> fileRoots)
    : state_(std::make_unique<State>()) {
  FeedResult& result = state_->result;
  Trial::Options options{.fileRoots = std::move(fileRoots)};
  options.output = [&result](const Trial::Output& output) {
    result.outputs.push_back(
        {std::string(output.to.empty() ? output.stream : output.to), output.message});
  };
  options.explain = [&result](std::string line) { result.explanation.push_back(std::move(line)); };
  Problems problems;
  state_->trial = Trial::load(documentOf(definition), std::move(options), problems);
  if (!state_->trial) throw std::invalid_argument(problems.describe());
}

BoltHarness::~BoltHarness() = default;

FeedResult BoltHarness::feed(const Message& message) {
  const Result<> fed = state_->trial->feed(message);
  if (!fed) throw std::runtime_error(fed.error().message);
  return std::exchange(state_->result, {});
}

FeedResult BoltHarness::feedText(std::string_view body) {
  return feed(Message(Bytes::copy(body)));
}

FeedResult BoltHarness::feedJsonLine(std::string_view line) {
  const Result<Message> message = parseJsonLine(line);
  if (!message) throw std::invalid_argument(message.error().message);
  return feed(*message);
}

uint64_t BoltHarness::ruleCount(std::string_view rule, std::string_view event) const {
  proto::Report report;
  state_->trial->report(report);
  uint64_t total = 0;
  for (const proto::TaskReport& task : report.tasks()) {
    for (const proto::NamedCount& count : task.rules()) {
      if (count.name() == rule && count.event() == event) total += count.count();
    }
  }
  return total;
}

std::string problemsOf(const std::string& definition) {
  Problems problems;
  Trial::load(documentOf(definition), {}, problems);
  return problems.describe();
}

}  // namespace millrace::test
