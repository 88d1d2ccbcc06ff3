#include "topology/transport/session.h"

#include <algorithm>

namespace millrace {

Session::Reading Session::read(const Stamp& stamp, TimePoint now) {
  Reading reading;
  // A straggler from before a restart, or a second process that claims the same place.
  if (stamp.session < peer_) return reading;
  heardAt_ = now;
  if (stamp.session > peer_) {
    const bool restarted = stamp.session - peer_ >= kBetweenProcesses;
    if (up_) reading.broke = restarted ? Break::kPeerRestarted : Break::kPeerGaveUp;
    startOver(now);
    peer_ = stamp.session;
  }
  if (stamp.peerSession != own_) return reading;
  if (stamp.sequence != 0 && stamp.sequence != ++received_) {
    renew(now);
    return {Break::kFrameLost};
  }
  owesReply_ = owesReply_ || !up_;
  up_ = true;
  reading.carriesContent = stamp.sequence != 0;
  return reading;
}

Stamp Session::next(TimePoint now) {
  sentAt_ = now;
  owesReply_ = false;
  return {own_, peer_, up_ ? ++sent_ : 0};
}

TimePoint Session::nextDue() const {
  if (owesReply_) return {};
  // A peer that has just gone, or is just starting, is likely to be there in a moment.
  constexpr Duration kSoonest = std::chrono::milliseconds(5);
  return sentAt_ +
         (up_ ? kHeartbeat : std::clamp((sentAt_ - changedAt_) / 4, kSoonest, kHeartbeat));
}

void Session::renew(TimePoint now) {
  ++own_;
  peer_ = 0;
  startOver(now);
}

void Session::startOver(TimePoint now) {
  sent_ = 0;
  received_ = 0;
  up_ = false;
  owesReply_ = true;
  changedAt_ = now;
}

}  // namespace millrace
