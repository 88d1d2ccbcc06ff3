#include "deploy/local/log_file.h"

#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

namespace millrace {

namespace fs = std::filesystem;

void shortenLogFile(const std::string& path) {
  constexpr uintmax_t kLargest = 32 << 20;
  std::error_code error;
  if (fs::file_size(path, error) <= kLargest || error) return;
  fs::copy_file(path, path + ".1", fs::copy_options::overwrite_existing, error);
  fs::resize_file(path, 0, error);
}

Result<> printLogFile(const std::string& path, uint64_t lines, bool follow) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return Error{"cannot read " + path};
  std::deque<std::string> last;
  for (std::string line; std::getline(file, line);) {
    last.push_back(std::move(line));
    if (last.size() > lines) last.pop_front();
  }
  for (const std::string& line : last) std::cout << line << '\n';
  for (std::error_code gone; follow && std::cout.flush();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const auto size = static_cast<std::streamoff>(fs::file_size(path, gone));
    if (gone) break;
    file.clear();
    if (size < file.tellg()) file.seekg(0);
    if (size > file.tellg()) std::cout << file.rdbuf();
  }
  return {};
}

}  // namespace millrace
