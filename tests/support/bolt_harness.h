#pragma once

#include <memory>
#include <string>
#include <vector>

#include "topology/message/message.h"

namespace millrace::test {

struct Output {
  // A stream of the bolt; for a topology, the id of the sink that it reached.
  std::string stream;
  Message message;
};

struct FeedResult {
  // In order. A dead letter comes on the stream `dead-letter`.
  std::vector<Output> outputs;
  std::vector<std::string> explanation;

  std::vector<Message> on(std::string_view stream) const;
  std::vector<std::string> bodies(std::string_view stream) const;
  std::vector<std::string> streams() const;
};

// Runs one bolt with all its streams caught, or a topology without its sinks, as `try` does.
class BoltHarness {
 public:
  // `definition` is any text that `try` takes. Throws with the problems if it is wrong.
  explicit BoltHarness(const std::string& definition, std::vector<std::string> fileRoots = {});
  ~BoltHarness();

  // Returns once the message's tree has ended.
  FeedResult feed(const Message& message);
  FeedResult feedText(std::string_view body);
  FeedResult feedJsonLine(std::string_view line);

  uint64_t ruleCount(std::string_view rule, std::string_view event) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Every error and warning that the definition gives, one a line.
std::string problemsOf(const std::string& definition);

}  // namespace millrace::test
