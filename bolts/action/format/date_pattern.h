#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "topology/base/result.h"

namespace millrace {

// A pattern of Java's SimpleDateFormat, in the local time zone and with English names. It converts
// between dates and milliseconds since 1970, both as text. One serves one thread.
class DatePattern {
 public:
  static Result<DatePattern> parse(std::string_view pattern);

  Result<std::string> format(std::string_view milliseconds) const;
  // As in Java, text after the date is ignored.
  Result<std::string> read(std::string_view date) const;

 private:
  struct Engine;
  std::shared_ptr<Engine> engine_;
};

}  // namespace millrace
