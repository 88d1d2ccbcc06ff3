#include <millrace/bolt.h>

#include "tools/bench/relay_bolt.h"

namespace {

const millrace::Registration<millrace::bench::RelayBolt<struct InPlugin>> kRelay(
    "plugged_relay", "Emits what it gets.");

}  // namespace
