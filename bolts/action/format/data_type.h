#pragma once

#include <string_view>

#include "topology/config/value_types.h"
#include "topology/message/value.h"

namespace millrace {

// The values that the key `DataType` takes.
Choices<Value::Kind> choices(Value::Kind /*tag*/);

// Reads text as a value of that kind. Any boolean but `true` is false, as in Java.
Result<Value> readAs(std::string_view text, Value::Kind kind);

}  // namespace millrace
