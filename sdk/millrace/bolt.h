#pragma once

// To write a bolt: BasicBolt or Bolt, Tuple, Message, Status, Keys and Registration.
#include "millrace/version.h"
#include "topology/api/registry.h"
#include "topology/base/log.h"
#include "topology/config/value_types.h"
#include "topology/message/field.h"
