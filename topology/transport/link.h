#pragma once

#include "topology/transport/inbound.h"
#include "topology/transport/network.h"
#include "topology/transport/outbound.h"
#include "topology/transport/session.h"

namespace millrace {

inline constexpr uint32_t kWireVersion = 1;

// All that passes between this loop and one other. What is due gathers in one frame, which is sent
// when it is full or the loop's turn ends, so batching adds no delay.
class Link {
 public:
  Link(LoopState& state, Network& network, LoopId peer, uint64_t plan, FindInlet findInlet);

  Inlet& inlet(Port port) { return outbound_.inlet(port); }
  void receive(const proto::Frame& frame, Bytes blob);
  // Sends what is due, and returns when it must next be called.
  TimePoint flush();
  // Call only when all that has arrived has been read.
  void checkSilence();

  bool isUp() const { return session_.isUp(); }
  // Down for longer than a restart takes, so that it is better not to wait for it.
  bool isGone() const;
  // Gives it the time of a first start again.
  void expect();
  // What the peer last said; all 0 while the link is down.
  const EpochSpan& peerEpochs() const { return peerEpochs_; }

 private:
  void send();
  void lose(Outcome outcome, std::string_view why);
  void giveUp(std::string_view why);

  LoopState& state_;
  Network& network_;
  LoopId peer_;
  uint64_t plan_;
  Session session_;
  TimePoint goneAt_;
  EpochSpan peerEpochs_;
  EpochSpan toldEpochs_;
  proto::Frame frame_;
  std::string encoded_;
  Outbound outbound_;
  Inbound inbound_;
};

}  // namespace millrace
