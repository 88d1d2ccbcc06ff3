#include "tests/support/simulated_network.h"

namespace millrace::test {

class SimulatedNetwork::Socket final : public Network {
 public:
  Socket(SimulatedNetwork& network, LoopId self)
      : network_(network), self_(self), inbox_(network.inboxes_[self]) {}
  ~Socket() override { network_.inboxes_.erase(self_); }

  bool send(LoopId to, const std::string& frame, std::string blob) override {
    return network_.send(self_, to, frame, std::move(blob));
  }

  std::optional<Packet> receive() override {
    if (network_.nextArrival(self_) > network_.clock_) return std::nullopt;
    auto [frame, blob] = std::move(inbox_.extract(inbox_.begin()).mapped());
    return Packet{Bytes::adopt(std::move(frame)), Bytes::adopt(std::move(blob))};
  }

 private:
  SimulatedNetwork& network_;
  LoopId self_;
  Inbox& inbox_;
};

std::unique_ptr<Network> SimulatedNetwork::attach(LoopId self) {
  return std::make_unique<Socket>(*this, self);
}

TimePoint SimulatedNetwork::nextArrival(LoopId at) const {
  const Inbox& inbox = inboxes_.at(at);
  return inbox.empty() ? TimePoint::max() : inbox.begin()->first;
}

void SimulatedNetwork::isolate(std::set<LoopId> loops, TimePoint until) {
  isolated_ = std::move(loops);
  isolatedUntil_ = until;
}

bool SimulatedNetwork::send(LoopId from, LoopId to, const std::string& frame, std::string blob) {
  if (clock_ < isolatedUntil_ && isolated_.contains(from) != isolated_.contains(to)) return true;
  const auto inbox = inboxes_.find(to);
  if (inbox == inboxes_.end()) return false;
  if (toDrop_ > 0) return toDrop_-- > 0;
  if (toCut_ > 0 && !blob.empty()) {
    --toCut_;
    blob.resize(random_() % blob.size());
  }
  bytesCarried += blob.size();
  TimePoint& arrival = lastArrival_[{from, to}];
  arrival = std::max(arrival, clock_ + Duration(1 + random_() % longestDelay.count()));
  inbox->second.emplace(arrival, std::pair(frame, std::move(blob)));
  return true;
}

}  // namespace millrace::test
