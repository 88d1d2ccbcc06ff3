#include "topology/transport/link.h"

#include <fmt/core.h>

#include "topology/base/log.h"

namespace millrace {
namespace {

constexpr Duration kRestartTime = std::chrono::seconds(1);

// The wall clock in nanoseconds, since it must exceed the number of the process that this one
// replaces.
uint64_t firstSessionNumber(TimePoint now) {
  static const Duration kOffset =
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  return (now.time_since_epoch() + kOffset).count();
}

}  // namespace

Link::Link(LoopState& state, Network& network, LoopId peer, uint64_t plan, FindInlet findInlet)
    : state_(state),
      network_(network),
      peer_(peer),
      plan_(plan),
      session_(firstSessionNumber(state.loop.now()), state.loop.now()),

      outbound_(state, frame_, [this] { send(); }),
      inbound_(state, frame_, std::move(findInlet)) {
  expect();
}

void Link::expect() {
  goneAt_ = state_.loop.now() + state_.topology.config.peerTimeout;
  if (!isUp()) session_.renew(state_.loop.now());
}

void Link::receive(const proto::Frame& frame, Bytes blob) {
  const auto [broke, carriesContent] =
      session_.read({frame.session(), frame.peer_session(), frame.sequence()}, state_.loop.now());
  // Only a death can be a message's doing, so only a death is held against it.
  if (broke == Session::Break::kPeerRestarted) lose(Outcome::kLost, "it was restarted");
  if (broke == Session::Break::kPeerGaveUp) lose(Outcome::kReplay, "it started the link over");
  if (broke == Session::Break::kFrameLost) lose(Outcome::kReplay, "a frame was lost");
  outbound_.setReachable(session_.isUp());
  if (!carriesContent) return;
  peerEpochs_ = {frame.oldest_epoch(), frame.known_epoch()};
  if (!outbound_.readAnswers(frame) || !inbound_.readTuples(frame, std::move(blob))) {
    giveUp("it sent a frame that makes no sense");
  }
}

TimePoint Link::flush() {
  inbound_.addCredit();
  const bool hasContent = outbound_.hasTuples() || frame_.acked_ticket_size() > 0 ||
                          frame_.failed_ticket_size() > 0 || frame_.credit_edge_size() > 0;
  if (hasContent || (isUp() && toldEpochs_ != state_.epochs()) ||
      session_.nextDue() <= state_.loop.now())
    send();
  return session_.nextDue();
}

bool Link::isGone() const {
  return !isUp() && state_.loop.now() >= goneAt_;
}

void Link::checkSilence() {
  const Duration timeout = state_.topology.config.peerTimeout;
  if (!session_.isSilent(state_.loop.now(), timeout)) return;
  giveUp(fmt::format("it has been silent for {:g} s", toSeconds(timeout)));
  goneAt_ = state_.loop.now();
}

void Link::send() {
  const Stamp stamp = session_.next(state_.loop.now());
  frame_.set_wire_version(kWireVersion);
  frame_.set_plan(plan_);
  frame_.set_from_loop(state_.self);
  frame_.set_session(stamp.session);
  frame_.set_peer_session(stamp.peerSession);
  frame_.set_sequence(stamp.sequence);
  frame_.set_busy(state_.pace.isBusy());
  toldEpochs_ = state_.epochs();
  frame_.set_known_epoch(toldEpochs_.newest);
  frame_.set_oldest_epoch(toldEpochs_.oldest);
  frame_.SerializeToString(&encoded_);
  frame_.Clear();
  const bool sent = network_.send(peer_, encoded_, outbound_.takeBlob());
  if (!sent && session_.isUp()) giveUp("its connection closed");
}

void Link::giveUp(std::string_view why) {
  session_.renew(state_.loop.now());
  lose(Outcome::kLost, why);
}

void Link::lose(Outcome outcome, std::string_view why) {
  goneAt_ = state_.loop.now() + kRestartTime;
  const std::string peer = fmt::format("worker {}", state_.layout.workerOf(peer_));
  const std::string reason = fmt::format("lost {}: {}", peer, why);
  frame_.Clear();
  peerEpochs_ = {};
  inbound_.forgetAll();
  const size_t lost = outbound_.loseAll(
      {.outcome = outcome, .reason = reason, .component = peer, .host = state_.host});
  if (lost > 0 && state_.logsFailures) log::warn(reason + "; what was sent to it will be replayed");
}

}  // namespace millrace
