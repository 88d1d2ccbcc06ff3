#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace millrace {

// How a tuple or a tree ended. When parts of a tree end differently, the later one here wins, so
// that a message is dead-lettered only once the rest of its work is done.
enum class Outcome : uint8_t {
  kDone,
  // A retry would end the same way: dead-letter it.
  kRejected,
  // No fault of this message's, such as a sink's broker going away: replay it at no cost.
  kReplay,
  // A worker died while it held part of the tree.
  kLost,
  // Something anchored to several messages failed, and any of them may be the cause.
  kSuspect,
  // Uses up an attempt.
  kFailed,
};

struct Failure {
  Outcome outcome = Outcome::kFailed;
  std::string reason;
  std::string rule;
  // The runtime fills in the rest.
  std::string component;
  std::string host;
  // The ordinal of the selected item that failed, or -1 for the message itself.
  int64_t item = -1;
  bool timedOut = false;
};

// What a spout is told about a tree that did not finish well.
struct Verdict {
  static constexpr size_t kMostFailures = 20;

  Outcome outcome = Outcome::kDone;
  // The one that decided the outcome comes first.
  std::vector<Failure> failures;
  // It may exceed the number of failures kept.
  uint64_t failureCount = 0;

  void add(Failure failure);
  void merge(const Verdict& other);
};

// A bolt's answer for one tuple.
class [[nodiscard]] Status {
 public:
  static Status ok() { return {}; }
  // Trying again may help.
  static Status fail(std::string reason, std::string rule = {});
  // Trying again would not help.
  static Status reject(std::string reason, std::string rule = {});
  // Not this message's fault.
  static Status replay(std::string reason);
  // What held it has died, and any of the messages that it held may be the cause.
  static Status lost(std::string reason);

  bool isOk() const { return !failure_; }
  const Failure& failure() const { return *failure_; }

 private:
  static Status of(Outcome outcome, std::string reason, std::string rule);
  // Out of line, which keeps the code of each answer small.
  struct Forget {
    void operator()(Failure* failure) const;
  };
  std::unique_ptr<Failure, Forget> failure_;
};

}  // namespace millrace
