#include "topology/amqp/rabbit_management.h"

#include <fmt/core.h>
#include <proton/engine.h>

#include "topology/amqp/proton_data.h"
#include "topology/base/log.h"
#include "topology/message/amqp_message.h"
#include "topology/message/amqp_values.h"

namespace millrace::amqp {
namespace {

constexpr const char* kAddress = "/management";
constexpr std::string_view kDeliveryLimit = "x-delivery-limit";

Entry entry(std::string_view name, Value value) {
  return {Bytes::literal(name), std::move(value)};
}

std::string encodedMap(const Entries& entries) {
  std::string encoded;
  Writer writer(encoded);
  writeEntries(writer, entries);
  return encoded;
}

Entry arguments(const Entries& entries) {
  return entry("arguments", Value::other(Bytes::adopt(encodedMap(entries))));
}

std::string queuePath(const std::string& name) {
  return Destination{name}.address(Dialect::kRabbitMq);
}

void openPaired(Link& link) {
  pn_terminus_set_address(pn_link_source(link.get()), kAddress);
  pn_terminus_set_address(pn_link_target(link.get()), kAddress);
  pn_link_set_snd_settle_mode(link.get(), PN_SND_SETTLED);
  pn_data_fill(pn_link_properties(link.get()), "{so}", "paired", true);
  link.open();
}

Result<> resultOf(std::string_view status, const Message& reply) {
  if (status.starts_with('2')) return {};
  return Error{reply.body().str()};
}

}  // namespace

RabbitManagement::RabbitManagement(Connection& connection)
    : connection_(connection),
      requests_(connection, name_, kAddress),
      replies_(connection, name_, kAddress) {
  requests_.onFlow = replies_.onAttached = [this] { sendRequests(); };
  replies_.onMessage = [this](pn_delivery_t* delivery, const Bytes& wire) {
    replies_.settle(delivery, PN_ACCEPTED);
    const Result<Message> reply = decodeMessage(wire);
    if (!reply || unanswered_.empty()) return connection_.fail({.text = "it sent a stray reply"});
    const Answered answered = std::move(unanswered_.front());
    unanswered_.pop_front();
    answered(reply->headers().type, *reply);
  };
  openPaired(requests_);
  openPaired(replies_);
}

void RabbitManagement::request(std::string_view method, const std::string& path,
                               std::string_view body, Answered answered) {
  Writer writer(unsent_.emplace_back());
  writer.descriptor(kPropertiesSection);
  const size_t fields = writer.open(kList8);
  writer.variable(kString8, uniqueName("request"));
  writer.code(kNull);
  writer.variable(kString8, path);
  writer.variable(kString8, method);
  writer.variable(kString8, "$me");
  writer.close(fields, 5);
  writer.descriptor(kValueSection);
  body.empty() ? writer.code(kNull) : writer.raw(body);
  unanswered_.push_back(std::move(answered));
  sendRequests();
}

void RabbitManagement::sendRequests() {
  if (!replies_.isAttached()) return;
  for (; !unsent_.empty() && requests_.canSend(); unsent_.pop_front()) {
    // RabbitMQ ends the session if it has no credit for the reply.
    replies_.setCredit(unanswered_.size());
    requests_.send(unsent_.front());
  }
}

void RabbitManagement::makeQueue(const std::string& name, QueueKind kind, Done done) {
  Entries queue{entry("durable", Value::boolean(kind != QueueKind::kExclusive)),
                entry("exclusive", Value::boolean(kind == QueueKind::kExclusive)),
                entry("auto_delete", Value::boolean(kind == QueueKind::kWhileUsed))};
  if (kind == QueueKind::kDeadLetters) {
    queue.push_back(arguments({entry("x-queue-type", Value::string("quorum")),
                               entry(kDeliveryLimit, Value::integer(-1))}));
  } else if (kind != QueueKind::kDurable) {
    queue.push_back(arguments({entry("x-queue-type", Value::string("classic"))}));
  }
  request(
      "PUT", queuePath(name), encodedMap(queue),
      [this, name, done = std::move(done)](std::string_view status, const Message& reply) {
        if (status == "201") {
          log::info(fmt::format("made the queue \"{}\" on {}", name, connection_.url().address()));
        }
        const bool existsWithOtherArguments = status == "409";
        done(existsWithOtherArguments ? Result<>() : resultOf(status, reply));
      });
}

void RabbitManagement::bindToTopic(const std::string& queue, const std::string& topic, Done done) {
  request("POST", "/bindings",
          encodedMap({entry("source", Value::string(kRabbitTopicExchange)),
                      entry("destination_queue", Value::string(queue)),
                      entry("binding_key", Value::string(topic)), arguments({})}),
          [done = std::move(done)](std::string_view status, const Message& reply) {
            done(resultOf(status, reply));
          });
}

void RabbitManagement::limitsDeliveries(const std::string& queue, std::function<void(bool)> done) {
  request("GET", queuePath(queue), {},
          [done = std::move(done)](std::string_view /*status*/, const Message& reply) {
            const Result<Entries> facts = reply.map();
            const Value* type = facts ? findEntry(*facts, "type") : nullptr;
            const Value* given = facts ? findEntry(*facts, "arguments") : nullptr;
            if (!type || !given || type->asBytes() != "quorum") return done(false);
            const Bytes& encoded = given->asBytes();
            const Entries entries = readEntries(Reader(encoded).nextOrNull(), encoded);
            const Value* limit = findEntry(entries, kDeliveryLimit);
            done(!limit || limit->asInteger() >= 0);
          });
}

}  // namespace millrace::amqp
