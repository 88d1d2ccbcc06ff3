#include "tests/brokers/support/queues.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "tests/support/process.h"
#include "topology/amqp/consumer.h"
#include "topology/amqp/publisher.h"
#include "topology/message/field.h"
#include "topology/message/json_line.h"

namespace millrace::test {
namespace {

amqp::ConnectionSettings settingsFor(const std::string& url) {
  return {.urls = {*amqp::BrokerUrl::parse(url)}};
}

amqp::Client::Health ignoringTrouble() {
  return {[](const std::string&) {}, [](const amqp::Fault&) {}};
}

void driveUntil(EventLoop& loop, amqp::Client& client, const std::function<bool()>& done) {
  const auto turnUntil = [&](const std::function<bool()>& holds) {
    return eventually([&] {
      client.flush();
      loop.turn(false);
      return holds();
    });
  };
  if (!turnUntil(done)) throw std::runtime_error("the broker did not take or give the messages");
  client.close();
  turnUntil([&] { return client.isClosed(); });
}

}  // namespace

std::string freshName(std::string_view prefix) {
  static int count = 0;
  return fmt::format("{}{}", prefix, ++count);
}

std::string Queue::keys() const {
  return fmt::format("url: '{}', queue: '{}', create: true", url_, name_);
}

std::string Queue::call(std::string verb, const Texts& options, std::string input) const {
  Texts arguments{std::move(verb), url_, "--queue", name_, "--create"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  Finished finished = runMillrace(arguments, {.input = std::move(input)});
  if (finished.status != 0) throw std::runtime_error(finished.err);
  return std::move(finished.out);
}

void Queue::sendLines(const std::string& jsonLines) const {
  call("send", {}, jsonLines);
}

void Queue::send(const Texts& bodies) const {
  sendLines(jsonLinesOf(bodies));
}

void Queue::sendRaw(const Texts& wires) const {
  const auto loop = makeEventLoop();
  size_t confirmed = 0;
  amqp::Publisher publisher(
      *loop, settingsFor(url_),
      {.home = amqp::Destination{name_}, .create = amqp::RabbitManagement::QueueKind::kDurable},
      [&](uint64_t, const Status& status) { confirmed += status.isOk() ? 1 : 0; },
      ignoringTrouble());
  for (const std::string& wire : wires) {
    publisher.send({.message = Message(Bytes::copy(wire), BodyType::kBytes), .raw = true}, 0);
  }
  driveUntil(*loop, publisher, [&] { return confirmed == wires.size(); });
}

Texts Queue::takeRaw(size_t count) const {
  const auto loop = makeEventLoop();
  Texts wires;
  amqp::Consumer consumer(*loop, settingsFor(url_), {.destination = {name_}, .create = true},
                          {[&](amqp::Delivery delivery, const Bytes& wire) {
                             wires.push_back(wire.str());
                             consumer.accept(delivery);
                           },
                           [] {}},
                          ignoringTrouble());
  bool asked = false;
  driveUntil(*loop, consumer, [&] {
    if (consumer.isReady() && !std::exchange(asked, true)) consumer.setCredit(count);
    return wires.size() == count;
  });
  return wires;
}

std::vector<Message> Queue::take(size_t count) const {
  if (count == 0) return {};
  return messagesOf(call("receive", {"--count", std::to_string(count), "--timeout", "30"}));
}

std::vector<Message> Queue::takeAll(size_t atLeast) const {
  std::vector<Message> messages = take(atLeast);
  std::ranges::move(messagesOf(call("receive", {"--timeout", "0.05"})),
                    std::back_inserter(messages));
  return messages;
}

Texts Queue::takeNames(size_t atLeast) const {
  return namesOf(takeAll(atLeast));
}

std::string jsonLinesOf(const Texts& bodies) {
  std::string lines;
  for (const std::string& body : bodies) appendJsonLine(lines, Message(Bytes::copy(body)));
  return lines;
}

std::vector<Message> messagesOf(const std::string& jsonLines) {
  std::vector<Message> messages;
  for (const std::string& line : linesOf(jsonLines)) {
    Result<Message> message = parseJsonLine(line);
    if (!message) throw std::runtime_error(message.error().message + ": " + line);
    messages.push_back(*std::move(message));
  }
  return messages;
}

Texts linesOf(const std::string& text) {
  Texts lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Texts namesOf(const std::vector<Message>& messages) {
  Texts names;
  for (const Message& message : messages) {
    const std::string_view body = message.body();
    names.emplace_back(body.substr(0, body.find(' ')));
  }
  std::ranges::sort(names);
  return names;
}

Texts numbered(size_t count, const std::string& rest) {
  Texts bodies;
  for (size_t number = 0; number < count; ++number) {
    bodies.push_back(fmt::format("m{}{}", number, rest));
  }
  std::ranges::sort(bodies);
  return bodies;
}

std::string fieldOf(const Message& message, std::string_view name) {
  std::string scratch;
  return std::string(Field(name).text(message, scratch).value_or(""));
}

}  // namespace millrace::test
