#pragma once

#include <cstdint>

#include "topology/base/clock.h"

namespace millrace {

// What a frame says about its place in a link.
struct Stamp {
  uint64_t session = 0;
  uint64_t peerSession = 0;
  uint64_t sequence = 0;
};

// One end of a link over a network that loses frames silently. The link is up while both ends know
// each other's session number and no frame is missing. Whenever either number changes, both ends
// forget all that was under way. The clock is passed in.
class Session {
 public:
  static constexpr Duration kHeartbeat = std::chrono::milliseconds(250);

  enum class Break { kNone, kPeerRestarted, kPeerGaveUp, kFrameLost };
  struct Reading {
    // All that was under way before this frame is lost.
    Break broke = Break::kNone;
    bool carriesContent = false;
  };

  // Renewing adds 1 to a number, and a new process starts at least this much higher.
  static constexpr uint64_t kBetweenProcesses = 100'000;

  Session(uint64_t number, TimePoint now) : own_(number), changedAt_(now) {}

  bool isUp() const { return up_; }
  Reading read(const Stamp& stamp, TimePoint now);
  // For a frame that is about to be sent. While the link is down, that is a greeting.
  Stamp next(TimePoint now);
  // When a frame must be sent, even an empty one.
  TimePoint nextDue() const;
  bool isSilent(TimePoint now, Duration timeout) const {
    return peer_ != 0 && now - heardAt_ > timeout;
  }
  // Gives up on the peer, and starts over under a new number.
  void renew(TimePoint now);

 private:
  void startOver(TimePoint now);

  uint64_t own_;
  uint64_t peer_ = 0;
  uint64_t sent_ = 0;
  uint64_t received_ = 0;
  bool up_ = false;
  bool owesReply_ = true;
  TimePoint changedAt_;
  TimePoint sentAt_;
  TimePoint heardAt_;
};

}  // namespace millrace
