#pragma once

#include "topology/config/value_types.h"

namespace millrace {

// The numbers are those of javax.jms.Session, and of Qpid JMS for individual acks.
enum class AcknowledgeMode {
  kSessionTransacted = 0,
  kAuto = 1,
  kClient = 2,
  kDupsOk = 3,
  kIndividual = 101,
};

inline Choices<AcknowledgeMode> choices(AcknowledgeMode /*any*/) {
  return {{"individual", AcknowledgeMode::kIndividual},
          {"CLIENT_ACKNOWLEDGE", AcknowledgeMode::kClient},
          {"DUPS_OK_ACKNOWLEDGE", AcknowledgeMode::kDupsOk},
          {"AUTO_ACKNOWLEDGE", AcknowledgeMode::kAuto},
          {"SESSION_TRANSACTED", AcknowledgeMode::kSessionTransacted}};
}

}  // namespace millrace
