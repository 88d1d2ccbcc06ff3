#pragma once

// To write a bolt: BasicBolt, Bolt or TickingBolt, Tuple, Message, Status, Keys and Registration.
#include "millrace/version.h"
#include "topology/api/registry.h"
#include "topology/api/ticking_bolt.h"
#include "topology/base/log.h"
#include "topology/config/value_types.h"
#include "topology/message/field.h"
