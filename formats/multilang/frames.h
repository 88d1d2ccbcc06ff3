#pragma once

#include <optional>
#include <string>
#include <string_view>

// Storm's multilang protocol: JSON values, each followed by a line that says `end`.
namespace millrace::multilang {

inline constexpr std::string_view kFrameEnd = "\nend\n";

// Cuts a child's output into frames.
class FrameReader {
 public:
  void add(std::string_view data);
  // The next complete frame's JSON, valid until `add`.
  std::optional<std::string_view> next();
  std::string_view unfinished() const { return std::string_view(buffer_).substr(start_); }

 private:
  std::string buffer_;
  size_t start_ = 0;
  size_t searched_ = 0;
};

void appendString(std::string& out, std::string_view text);

}  // namespace millrace::multilang
