#pragma once

// For a select ruleset's ClassName: SelectorPlugin and SelectorRegistration.
#include "bolts/select/selector_plugin.h"
#include "millrace/version.h"
#include "topology/config/value_types.h"
