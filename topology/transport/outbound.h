#pragma once

#include <functional>
#include <map>

#include "topology/base/slots.h"
#include "topology/flow/lane.h"
#include "topology/transport/tuple_columns.h"

namespace millrace {

// The sending half of a link: tuples go out under tickets, and answers and credit come back.
class Outbound {
 public:
  // `frameIsFull` must send the frame, and call `takeBlob`.
  Outbound(LoopState& state, proto::Frame& frame, std::function<void()> frameIsFull);

  Inlet& inlet(Port port);
  bool hasTuples() const { return writer_.tuples() > 0; }
  std::string takeBlob();

  // False if the frame names a ticket or a port that is not in use.
  bool readAnswers(const proto::Frame& frame);
  void setReachable(bool reachable);
  // Ends each open ticket with this failure, and says how many there were.
  size_t loseAll(const Failure& failure);

 private:
  class RemoteTask final : public Inlet {
   public:
    RemoteTask(Outbound& outbound, Port port) : outbound_(outbound), port_(port) {}
    void take(const Passing& tuple, const Origin& origin) override;
    bool isOverworked() const override { return outbound_.peerIsBusy_; }
    bool credit(const Load& taken);
    void reset(bool reachable);

   private:
    void noteCredit();

    Outbound& outbound_;
    Port port_;
    uint64_t bytesUnderWay_ = 0;
  };

  void add(const Passing& tuple, Port port);
  void refuseAsTooLarge(const Passing& tuple, const Origin& origin) const;
  Tree* closeTicket(uint32_t ticket);

  LoopState& state_;
  ColumnWriter writer_;
  std::function<void()> frameIsFull_;
  std::map<Port, RemoteTask> tasks_;
  Slots<Tree*> tickets_;
  // The tree of the frame's last tuple, whose ticket the next may share.
  Tree* lastTree_ = nullptr;
  uint32_t lastTicket_ = 0;
  const uint64_t mostTupleBytes_ = most(LimitKey::kFrameBytes);
  bool reachable_ = false;
  bool peerIsBusy_ = false;
};

}  // namespace millrace
