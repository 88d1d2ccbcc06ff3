#include <deque>

#include "proto/frame.pb.h"
#include "tests/fuzz/targets.h"
#include "topology/api/topology_builder.h"
#include "topology/message/json_line.h"
#include "topology/runtime/executor.h"
#include "topology/runtime/manual_loop.h"
#include "topology/transport/tuple_columns.h"

namespace millrace::fuzz {
namespace {

// Emits one message, so that there is a ticket to answer.
struct Once final : Spout {
  SpoutCollector* out = nullptr;

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void open(SpoutCollector& collector) override { out = &collector; }
  bool nextTuple() override {
    if (out != nullptr)
      std::exchange(out, nullptr)->emit(kFirstStream, Message(Bytes::literal("x")), 0);
    return false;
  }
  void ack(MessageId /*id*/) override {}
  void fail(MessageId /*id*/, const Verdict& /*verdict*/) override {}
};

// Reads every part of what arrives.
struct Reader final : BasicBolt {
  Status process(const Tuple& input, Emitter& /*out*/) override {
    std::string line;
    appendJsonLine(line, input.message());
    return Status::ok();
  }
};

// A peer that keeps to the handshake, and says whatever it is given.
struct Peer final : Network {
  proto::Frame heard;
  std::deque<Packet> toSay;

  bool send(LoopId /*to*/, const std::string& frame, std::string /*blob*/) override {
    return heard.ParseFromString(frame);
  }
  std::optional<Packet> receive() override {
    if (toSay.empty()) return std::nullopt;
    Packet packet = toSay.front();
    toSay.pop_front();
    return packet;
  }

  void say(proto::Frame frame, uint64_t sequence, std::string_view blob) {
    frame.set_wire_version(heard.wire_version());
    frame.set_plan(heard.plan());
    frame.set_from_loop(1);
    frame.set_session(1);
    frame.set_peer_session(heard.session());
    frame.set_sequence(sequence);
    toSay.push_back({Bytes::adopt(frame.SerializeAsString()), Bytes::copy(blob)});
  }
};

Topology twoWorkers() {
  TopologyBuilder builder("fuzz");
  builder.setSpout<Once>("in");
  builder.setBolt<Reader>("out").shuffleGrouping("in");
  return *builder.build();
}

// The first byte is the frame's length, and what follows the frame is its blob.
void run(std::string_view input) {
  static const Topology kTopology = twoWorkers();
  const size_t size = input.empty() ? 0 : static_cast<uint8_t>(input[0]);
  proto::Frame frame;
  if (input.size() <= size || !frame.ParseFromArray(input.data() + 1, static_cast<int>(size)))
    return;
  const TimePoint clock{std::chrono::hours(1)};
  ManualLoop loop(clock);
  auto network = std::make_unique<Peer>();
  Peer& peer = *network;
  Executor executor(kTopology, Layout(kTopology, {.workers = 2}), loop,
                    {.network = std::move(network), .logsFailures = false});
  executor.setActive(true);
  executor.turn();
  peer.say({}, 0, {});
  executor.turn();
  peer.say(frame, 1, input.substr(1 + size));
  executor.turn();
}

}  // namespace

Target frameTarget() {
  proto::Frame frame;
  ColumnWriter writer(frame);
  Tree tree;
  const Message message =
      *parseJsonLine(R"({"headers": {"JMSType": "t"}, "properties": {"k": 1}, "body": "b"})");
  writer.add({message, {}, &tree}, {}, 0);
  frame.add_failed_ticket()->add_failures()->set_reason("why");
  frame.add_credit_edge(0);
  frame.add_credit_task(0);
  frame.add_credit_tuples(1);
  frame.add_credit_bytes(1);
  const std::string encoded = frame.SerializeAsString();
  return {run, {static_cast<char>(encoded.size()) + encoded + writer.takeBlob()}};
}

}  // namespace millrace::fuzz
