#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "spouts/file/line_reader.h"
#include "tools/cli/messages/broker_verb.h"
#include "topology/amqp/publisher.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr size_t kLongestLine = size_t{512} << 20;

class Send final : public BrokerVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--queue", &queue_, "The queue to send to.");
    arguments.optional("--topic", &topic_, "Or the topic.");
    arguments.optional("--create", &create_, "Makes the queue on RabbitMQ if it is missing.");
    BrokerVerb::describe(arguments);
  }

 private:
  Result<> checkCall() override {
    const Result<amqp::Destination> destination = destinationOf(queue_, topic_);
    if (!destination) return destination.error();
    options_.home = *destination;
    if (create_) options_.create = amqp::RabbitManagement::QueueKind::kDurable;
    return {};
  }

  void work() override {
    amqp::Publisher publisher(
        loop(), settings(), options_,
        [this](uint64_t line, const Status& status) {
          status.isOk() ? void(++confirmed_) : stopAt(line, status.failure().reason);
        },
        health());
    drive({&publisher}, [&] {
      while (!finished_ && publisher.obstacle().empty() && readLine(publisher)) {
      }
      return !finished_ || publisher.unsettled() > 0;
    });
    if (!mistake_.empty()) fail(fmt::format("{}; messages sent: {}", mistake_, confirmed_));
  }

  // False if there is no line yet.
  bool readLine(amqp::Publisher& publisher) {
    const uint64_t number = input_.lineNumber() + 1;
    switch (Bytes line; input_.next(line)) {
      case LineReader::Step::kLine: send(publisher, trim(withoutBom(line)), number); return true;
      case LineReader::Step::kWait:
        inputWatch_ = loop().watch(STDIN_FILENO, [this](bool, bool) { inputWatch_.reset(); });
        return false;
      case LineReader::Step::kEnd: finished_ = true; break;
      case LineReader::Step::kTooLong: stopAt(number, "it is longer than 512 MB"); break;
      case LineReader::Step::kError: stopAt(number, std::strerror(errno)); break;
    }
    inputWatch_.reset();
    return false;
  }

  void send(amqp::Publisher& publisher, std::string_view line, uint64_t number) {
    if (line.empty()) return;
    Result<Message> message = parseJsonLine(line);
    if (!message) return stopAt(number, message.error().message);
    publisher.send({.message = *std::move(message), .setsDestination = false}, number);
  }

  void stopAt(uint64_t line, std::string_view reason) {
    finished_ = true;
    if (mistake_.empty()) mistake_ = fmt::format("line {}: {}", line, reason);
  }

  std::string queue_;
  std::string topic_;
  bool create_ = false;
  amqp::Publisher::Options options_;
  // It never blocks, so heartbeats go on while a person types.
  LineReader input_{STDIN_FILENO, kLongestLine};
  std::unique_ptr<Watch> inputWatch_;
  uint64_t confirmed_ = 0;
  std::string mistake_;
  bool finished_ = false;
};

const VerbRegistration<Send> kSend("send", "Sends JSON lines from stdin to a broker.");

}  // namespace
}  // namespace millrace
