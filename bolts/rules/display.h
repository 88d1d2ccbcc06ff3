#pragma once

#include <string>
#include <vector>

#include "topology/config/value_types.h"
#include "topology/message/field.h"

namespace millrace {

// QBroker's StringProperty: names, with values that only an action uses.
struct StringProperty {
  struct Item {
    Field field;
    // Unset for a null.
    Bytes value;
  };
  // False when it is absent or null. Given with no items, as `{}` or `""`, it means "all".
  bool given = false;
  std::vector<Item> items;
};

template <>
struct ValueType<StringProperty> : PlainValueType {
  static std::string name() { return "map"; }
  static void read(const Setting& setting, StringProperty& value, Problems& problems);
};

// Logs the parts of a message that a DisplayMask chooses.
class Display {
 public:
  Display() = default;
  Display(int mask, const StringProperty& properties);

  explicit operator bool() const { return mask_ > 0; }
  void log(std::string_view heading, const Message& message) const;

 private:
  int mask_ = 0;
  std::vector<Field> fields_;
};

}  // namespace millrace
