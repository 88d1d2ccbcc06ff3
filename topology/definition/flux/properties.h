#pragma once

#include "topology/config/document.h"

namespace millrace::flux {

// Reads a Java properties file, and presets each property as a variable of the definition.
Result<> presetProperties(const Document& file);

// Replaces Flux's `${a.property}`, `${a.list[0]}` and `${ENV-NAME}` in scalars. One that has no
// value is an error if `strict`, and otherwise stays. `${NAME}` is left to expandVariables.
void fillProperties(Setting& setting, bool strict, Problems& problems);

}  // namespace millrace::flux
