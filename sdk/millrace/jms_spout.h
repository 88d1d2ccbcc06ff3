#pragma once

// To derive from JmsSpout. Alone among these headers, it needs Qpid Proton's.
#include "millrace/version.h"
#include "spouts/jms/jms_spout.h"
