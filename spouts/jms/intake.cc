#include "spouts/jms/intake.h"

#include <algorithm>

namespace millrace {
namespace {

constexpr Duration kQuiet = std::chrono::milliseconds(500);
constexpr size_t kMostCredit = 1 << 20;

}  // namespace

bool Intake::admit(size_t bytes, bool suspect, Load held, TimePoint now) {
  // It follows a rise at once and a fall slowly, since too high a guess costs only speed.
  usualSize_ = std::max({bytes, usualSize_ - usualSize_ / 16, size_t{1}});
  if (!suspect) {
    if (now >= quietUntil_) singly_ = false;
    return true;
  }
  if (singly_ && held.unsettled == 0 && now >= quietUntil_) return true;
  singly_ = true;
  quietUntil_ = now + kQuiet;
  return false;
}

std::optional<int> Intake::newCredit(int credit, Load held, TimePoint now) const {
  const bool open = held.messages < limit_.messages && !isFull(held);
  size_t room = open && held.unsettled == 0 && now >= quietUntil_ ? 1 : 0;
  if (singly_) return credit == static_cast<int>(room) ? std::nullopt : std::optional<int>(room);
  if (open && held.bytes < limit_.bytes) {
    const size_t fitting = (limit_.bytes - held.bytes) / usualSize_;
    room = std::max(room, std::min({limit_.messages - held.messages, fitting, kMostCredit}));
  }
  // Topping up by halves keeps flow frames few.
  if (credit * 2 >= static_cast<int>(room)) return std::nullopt;
  return room;
}

}  // namespace millrace
