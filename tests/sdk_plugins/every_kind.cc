// One class of each kind that a plug-in can hold. A body of "throw" makes most of them throw.
#include <millrace/action.h>
#include <millrace/bolt.h>
#include <millrace/grouping.h>
#include <millrace/jms.h>
#include <millrace/selector.h>
#include <millrace/spout.h>
#include <millrace/topology.h>

#include <stdexcept>

namespace {

using namespace millrace;

std::string checked(std::string_view body) {
  if (body == "throw") throw std::runtime_error("it was asked to");
  if (body == "throw 7") throw 7;  // NOLINT(bugprone-std-exception-baseclass)
  return std::string(body);
}

struct Numbers final : ReliableSpout {
  void describe(Keys& keys) override {
    ReliableSpout::describe(keys);
    keys.required("upTo", last, "The last number.");
  }
  bool poll(Received& next) override {
    if (sent == last) collector().finish();
    if (sent == last) return false;
    next.message = Message(Bytes::copy(std::to_string(++sent)));
    return true;
  }
  Result<> deadLetter(uint64_t /*tag*/, const Message& /*letter*/) override {
    return Error{"failed"};
  }

  int last = 0;
  int sent = 0;
};

// Adds its label and its task's number.
struct Stamp final : BasicBolt {
  void describe(Keys& keys) override { keys.optional("label", label, "What to add."); }
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    checked(label);
    declaration.stream({});
  }
  void open(Collector& collector) override { label += std::to_string(collector.taskIndex()); }
  Status process(const Tuple& input, Emitter& out) override {
    out.emit(Message(Bytes::copy(checked(input.message().body()) + label)));
    return Status::ok();
  }

  std::string label = " edition-A ";
};

struct Twice final : SelectorPlugin {
  Result<std::vector<std::string>> select(std::string_view text) override {
    return std::vector{checked(text), checked(text)};
  }
};

struct Append final : BasicAction {
  void configure(const Setting& argument, Problems& problems) override {
    ValueType<std::vector<std::string>>::read(argument, words, problems);
  }
  Result<std::optional<Message>> escalate(const Message& message) override {
    std::string text = checked(message.body());
    for (const std::string& word : words) text += word;
    return std::optional(Message(Bytes::copy(text)));
  }

  std::vector<std::string> words;
};

// Each digit of the body names a task.
struct ByDigits final : CustomGrouping {
  void describe(Keys& keys) { keys.optional("offset", offset, "What to add to each."); }
  void chooseTasks(const Message& message, uint32_t /*taskCount*/,
                   std::vector<uint32_t>& tasks) override {
    for (const char digit : checked(message.body())) tasks.push_back(digit - '0' + offset);
  }

  uint32_t offset = 0;
};

struct Orders final : JmsProvider {
  explicit Orders(const Setting& argument) : url(amqp::BrokerUrl::parse(argument.text)) {
    if (!url) throw std::invalid_argument(url.error().message);
  }
  amqp::ConnectionSettings connectionFactory() const override { return {.urls = {*url}}; }
  amqp::Destination destination() const override { return {"orders"}; }

  Result<amqp::BrokerUrl> url;
};

struct Bracket final : JmsTupleProducer {
  Result<Message> toTuple(Message received) override {
    return Message(Bytes::copy("[" + checked(received.body()) + "]"));
  }
};

struct Coded final : TopologySource {
  void build(TopologyBuilder& builder) override {
    builder.setSpout<Numbers>("in").config("{upTo: 2}");
    builder.setBolt<Stamp>("stamp")
        .config("{label: '@'}")
        .parallelism(3)
        .customGrouping("in", "test.ByDigits");
    builder.setBolt("out", "file", "{path: stdout, format: lines}").shuffleGrouping("stamp");
  }
};

const Registration<Numbers> kNumbers("numbers", "Counts.");
const Registration<Stamp> kStamp("test.Stamp", "Adds a label.");
const SelectorRegistration kTwice("test.Twice", [](const Setting& /*argument*/) {
  return std::unique_ptr<SelectorPlugin>(std::make_unique<Twice>());
});
const ActionRegistration<Append> kAppend("test.Append");
const GroupingRegistration<ByDigits> kByDigits("test.ByDigits");
const JmsProviderRegistration<Orders> kOrders("test.Orders");
const JmsTupleProducerRegistration<Bracket> kBracket("test.Bracket");
const TopologyRegistration<Coded> kCoded("test.Coded");

}  // namespace
