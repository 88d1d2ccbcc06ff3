#pragma once

#include <string>
#include <vector>

#include "topology/message/message.h"

namespace millrace::test {

using Texts = std::vector<std::string>;

// A name that no other test uses.
std::string freshName(std::string_view prefix = "q");

// A queue, reached through `millrace send` and `receive`. A call that fails throws.
class Queue {
 public:
  explicit Queue(std::string url, std::string name = freshName())
      : url_(std::move(url)), name_(std::move(name)) {}

  const std::string& url() const { return url_; }
  const std::string& name() const { return name_; }
  Queue deadLetters() const { return Queue(url_, name_ + ".dead"); }
  // The keys that name it in a topology file.
  std::string keys() const;

  void sendLines(const std::string& jsonLines) const;
  void send(const Texts& bodies) const;
  // Encoded AMQP messages, sent and taken as they are.
  void sendRaw(const Texts& wires) const;
  Texts takeRaw(size_t count) const;

  // Waits for that many.
  std::vector<Message> take(size_t count) const;
  // Waits for `atLeast`, then takes any more that the broker has.
  std::vector<Message> takeAll(size_t atLeast = 0) const;
  // The first word of each of their bodies, sorted.
  Texts takeNames(size_t atLeast = 0) const;

 private:
  std::string call(std::string verb, const Texts& options, std::string input = {}) const;

  std::string url_;
  std::string name_;
};

std::string jsonLinesOf(const Texts& bodies);
std::vector<Message> messagesOf(const std::string& jsonLines);
Texts linesOf(const std::string& text);
Texts namesOf(const std::vector<Message>& messages);
// `m0`, `m1`..., each followed by `rest`, sorted.
Texts numbered(size_t count, const std::string& rest = {});
// A header or a property; empty if it is unset.
std::string fieldOf(const Message& message, std::string_view name);

}  // namespace millrace::test
