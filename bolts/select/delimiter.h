#pragma once

#include <string>

#include "topology/config/value_types.h"

namespace millrace {

// SOTBytes or EOTBytes, written as `0x0d0a`. Empty when there is none.
struct Delimiter {
  std::string bytes;
};

template <>
struct ValueType<Delimiter> : PlainValueType {
  static std::string name() { return "hex bytes"; }
  static void read(const Setting& setting, Delimiter& delimiter, Problems& problems);
};

// As it would be written in a definition.
std::string spelled(const Delimiter& delimiter);

}  // namespace millrace
