#pragma once

#include <exception>
#include <string>

namespace millrace {

// Within a `catch (...)` around a user's code: what the exception says.
inline std::string whatWasThrown() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception";
  }
}

}  // namespace millrace
