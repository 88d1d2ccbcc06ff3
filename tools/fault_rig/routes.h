#pragma once

#include <array>
#include <optional>

#include "tests/brokers/support/servers.h"

namespace millrace::test {

// One line of the rig's topology: a JMS spout, a bolt that cuts messages into lines, and a sink.
struct Route {
  std::string_view name;
  Broker source;
  // With none, the sink is a file.
  std::optional<Broker> sink;
  std::string_view acknowledge;
  // Of all the messages. Artemis takes the most, since it costs the least CPU time.
  double share;
};

inline constexpr std::array kRoutes{
    Route{"artemis", Broker::kArtemis, Broker::kArtemis, "individual", 0.30},
    Route{"artemis-file", Broker::kArtemis, std::nullopt, "individual", 0.60},
    Route{"artemis-quorum", Broker::kArtemis, Broker::kRabbitQuorum, "SESSION_TRANSACTED", 0.02},
    Route{"classic", Broker::kRabbitClassic, Broker::kRabbitClassic, "individual", 0.04},
    Route{"classic-file", Broker::kRabbitClassic, std::nullopt, "DUPS_OK_ACKNOWLEDGE", 0.02},
    Route{"quorum-artemis", Broker::kRabbitQuorum, Broker::kArtemis, "CLIENT_ACKNOWLEDGE", 0.02},
};

}  // namespace millrace::test
