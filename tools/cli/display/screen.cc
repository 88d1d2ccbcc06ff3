#include "tools/cli/display/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "topology/base/text.h"

namespace millrace {
namespace {

void put(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

Screen::Screen() : hasKeys_(::tcgetattr(STDIN_FILENO, &earlier_) == 0) {
  termios direct = earlier_;
  direct.c_lflag &= ~(ICANON | ECHO);
  if (hasKeys_) ::tcsetattr(STDIN_FILENO, TCSANOW, &direct);
  // The second screen, no cursor, no wrapping.
  put("\x1b[?1049h\x1b[?25l\x1b[?7l");
}

Screen::~Screen() {
  put("\x1b[?7h\x1b[?25h\x1b[?1049l");
  if (hasKeys_) ::tcsetattr(STDIN_FILENO, TCSANOW, &earlier_);
}

void Screen::show(std::string_view text) {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col < 4)
    size = {24, 80};
  std::string frame = "\x1b[H\x1b[1m";
  for (int row = 0; row < size.ws_row && !text.empty(); ++row) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    frame.append(row > 0 ? "\n" : "").append(line.empty() ? "\x1b[m" : "").append("\x1b[K");
    frame += line.size() >= size.ws_col ? excerpt(line, size.ws_col - 4) : std::string(line);
  }
  put(frame + "\x1b[m\x1b[J");
}

}  // namespace millrace
