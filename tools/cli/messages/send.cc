#include <fmt/core.h>
#include <poll.h>

#include <cstring>

#include "tools/cli/messages/broker_verb.h"
#include "topology/amqp/publisher.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr size_t kLongestLine = size_t{512} << 20;

// Lines of standard input. It never blocks, so that heartbeats go on while a person types.
class InputLines {
 public:
  // Nothing if no whole line has come yet.
  Result<std::optional<std::string_view>> next() {
    for (;;) {
      size_t end = buffer_.find('\n', searched_);
      if (end == std::string::npos && ended_ && start_ < buffer_.size()) end = buffer_.size();
      if (end != std::string::npos) {
        const std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
        start_ = searched_ = end + 1;
        return std::optional(line);
      }
      buffer_.erase(0, std::exchange(start_, 0));
      searched_ = buffer_.size();
      if (searched_ > kLongestLine) return Error{"it is longer than 512 MB"};
      pollfd input{STDIN_FILENO, POLLIN};
      if (ended_ || poll(&input, 1, 0) <= 0) return std::optional<std::string_view>();
      std::array<char, 65536> piece;
      const ssize_t size = read(STDIN_FILENO, piece.data(), piece.size());
      if (size < 0) return Error{strerror(errno)};
      buffer_.append(piece.data(), size);
      ended_ = size == 0;
    }
  }
  bool ended() const { return ended_; }

 private:
  std::string buffer_;
  size_t start_ = 0;
  size_t searched_ = 0;
  bool ended_ = false;
};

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
      while (!finished_ && publisher.obstacle().empty() && sendLine(publisher)) {
      }
      return !finished_ || publisher.unsettled() > 0;
    });
    if (!mistake_.empty()) fail(fmt::format("{}; messages sent: {}", mistake_, confirmed_));
  }

  // False if there is no line yet.
  bool sendLine(amqp::Publisher& publisher) {
    const auto line = input_.next();
    if (!line) {
      stopAt(lineNumber_ + 1, line.error().message);
    } else if (!*line) {
      finished_ = input_.ended();
      inputWatch_ = finished_
                        ? nullptr
                        : loop().watch(STDIN_FILENO, [this](bool, bool) { inputWatch_.reset(); });
      return false;
    } else if (++lineNumber_; !trim(withoutBom(**line)).empty()) {
      Result<Message> message = parseJsonLine(trim(withoutBom(**line)));
      if (message) {
        publisher.send({.message = *std::move(message), .setsDestination = false}, lineNumber_);
      } else {
        stopAt(lineNumber_, message.error().message);
      }
    }
    return true;
  }

  void stopAt(uint64_t line, std::string_view reason) {
    finished_ = true;
    if (mistake_.empty()) mistake_ = fmt::format("line {}: {}", line, reason);
  }

  std::string queue_;
  std::string topic_;
  bool create_ = false;
  amqp::Publisher::Options options_;
  InputLines input_;
  std::unique_ptr<Watch> inputWatch_;
  uint64_t lineNumber_ = 0;
  uint64_t confirmed_ = 0;
  std::string mistake_;
  bool finished_ = false;
};

const VerbRegistration<Send> kSend("send", "Sends JSON lines from stdin to a broker.");

}  // namespace
}  // namespace millrace
