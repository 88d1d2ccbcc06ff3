#include "topology/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "topology/base/text.h"

namespace millrace::log {
namespace {

constexpr std::string_view kLineStart = "%Y-%m-%d %H:%M:%S.%e %-7l ";

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(fmt::format("{}%v", kLineStart));
    return made;
  }();
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view line) {
  logger().log(level, spdlog::string_view_t(printable(line)));
}

}  // namespace

void info(std::string_view line) {
  write(spdlog::level::info, line);
}

void warn(std::string_view line) {
  write(spdlog::level::warn, line);
}

void error(std::string_view line) {
  write(spdlog::level::err, line);
}

void setProcessName(std::string_view name) {
  logger().set_pattern(fmt::format("{}[{}] %v", kLineStart, name));
}

}  // namespace millrace::log
