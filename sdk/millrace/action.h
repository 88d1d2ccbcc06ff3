#pragma once

// For an action ruleset's ClassName: BasicAction or Action, and ActionRegistration.
#include "bolts/action/action.h"
#include "millrace/version.h"
#include "topology/config/value_types.h"
