#pragma once

#include <termios.h>

#include <string_view>

namespace millrace {

// The terminal's second screen, with keys read as they are pressed, until this is destroyed.
class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Replaces what is shown with as much of `text` as fits. Its first paragraph is bold.
  static void show(std::string_view text);

 private:
  termios earlier_{};
  bool hasKeys_;
};

}  // namespace millrace
