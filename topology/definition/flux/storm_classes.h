#pragma once

#include "topology/definition/flux/object.h"

// Storm's classes that Millrace has. Each adds to `entry` the keys that mean what `object` does.
// A key that is written there already stays.
namespace millrace::flux {

void addJmsSpoutKeys(const Object& object, const Objects& objects, Setting& entry,
                     Problems& problems);
void addShellKeys(const Object& object, Setting& entry, Problems& problems);

}  // namespace millrace::flux
