#include <fmt/core.h>

#include "tools/cli/messages/letter_verb.h"

namespace millrace {
namespace {

class Redrive final : public LetterVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--all", &all_, "Sends back every letter.");
    arguments.optional("--to", &to_, "A queue to send them to, in place of where each came from.");
    LetterVerb::describe(arguments);
  }

 private:
  Result<> checkCall() override {
    if (all_ == choosesSome()) {
      return Error{"give either --all, or some of --id, --reason, --bolt and --count"};
    }
    if (to_ == queue()) return Error{"--to must differ from --queue"};
    return {};
  }

  void work() override {
    goThrough(false);
    std::string summary = fmt::format("sent back {} of {} letters seen\n", moved(), seen());
    if (seen() > 0 || !hasFailed()) print(summary);
  }

  std::optional<amqp::Destination> visit(const Message& letter) override {
    // A running topology may turn a message down again, and it must not go round for ever.
    if (amqp::timeOf(letter) > start_) return std::nullopt;
    if (!to_.empty()) return amqp::Destination{to_};
    std::optional<amqp::Destination> origin = amqp::originOf(letter);
    if (origin && origin->name != queue()) return origin;
    failAtEnd(
        fmt::format("the letter {} is from a topic, or names no source queue; give --to QUEUE",
                    amqp::handleOf(letter)));
    return std::nullopt;
  }

  bool all_ = false;
  std::string to_;
  int64_t start_ = epochMilliseconds();
};

const VerbRegistration<Redrive> kRedrive("redrive",
                                         "Sends dead letters back to the queue they came from.");

}  // namespace
}  // namespace millrace
