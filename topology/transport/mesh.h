#pragma once

#include <map>
#include <memory>
#include <set>

#include "topology/transport/link.h"

namespace millrace {

// One loop's links. Each is made when a route needs it or the peer first speaks.
class Mesh {
 public:
  Mesh(LoopState& state, std::unique_ptr<Network> network, FindInlet findInlet);

  Link& linkTo(LoopId peer);
  size_t linkCount() const { return links_.size(); }
  std::vector<LoopId> gonePeers() const;
  // Loops from this one on, which an earlier epoch may have removed, are about to start again.
  void expectFrom(LoopId first);
  // Reads packets while the time slice lasts, and says whether more may be waiting.
  bool receive();
  void flush();

 private:
  void read(Packet packet);
  void refuse(const std::string& reason);

  LoopState& state_;
  std::unique_ptr<Network> network_;
  FindInlet findInlet_;
  uint64_t plan_;
  std::map<LoopId, Link> links_;
  proto::Frame incoming_;
  std::unique_ptr<Timer> alarm_;
  TimePoint alarmAt_ = TimePoint::max();
  std::set<std::string> refusals_;
};

}  // namespace millrace
