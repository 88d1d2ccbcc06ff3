#pragma once

// To write a spout: ReliableSpout or Spout, Message, Keys and Registration.
#include "millrace/version.h"
#include "topology/api/registry.h"
#include "topology/api/reliable_spout.h"
#include "topology/base/log.h"
#include "topology/config/value_types.h"
