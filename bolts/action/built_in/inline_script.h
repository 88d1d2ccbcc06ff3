#pragma once

#include <span>

#include "formats/template.h"

namespace millrace {

// Whether a command has a variable in the script of `sh -c`, `perl -e` or the like, where its value
// would be run.
bool fillsInScript(std::span<const Template> command);

}  // namespace millrace
