#include "topology/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <mutex>

#include "topology/base/json_object.h"
#include "topology/base/log_control.h"
#include "topology/base/repeats.h"
#include "topology/base/text.h"

namespace millrace::log {
namespace {

using Level = spdlog::level::level_enum;

class Log {
 public:
  Log() {
    const char* format = ::getenv("MILLRACE_LOG_FORMAT");
    setJson(format != nullptr && sameKey(format, "json"));
  }

  void setJson(bool isJson) {
    const std::scoped_lock lock(mutex_);
    isJson_ = isJson;
    if (!isJson) return logger_.set_pattern("%Y-%m-%d %H:%M:%S.%e %-7l %v");
    logger_.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                        spdlog::pattern_time_type::utc);
  }

  // What a forked process has inherited is its parent's to sum up.
  void setProcess(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    process_ = name;
    repeats_ = {};
  }

  // Information is never folded, since it may be the output of a `log` bolt.
  void write(Level level, std::string_view line) {
    const TimePoint now = Clock::now();
    sumUp(now);
    const std::scoped_lock lock(mutex_);
    if (level == Level::info || repeats_.admits({level, std::string(line)}, now)) {
      print(level, line, 0);
    }
  }

  void sumUp(TimePoint now) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [line, count] : repeats_.takeDue(now)) {
      print(static_cast<Level>(line.first), line.second, count);
    }
  }

 private:
  void print(Level level, std::string_view line, uint64_t repeated) {
    std::string text;
    if (isJson_) {
      JsonObject object;
      if (!process_.empty()) object.text("process", process_);
      object.text("message", line);
      if (repeated > 0) object.value("repeated", repeated);
      // The pattern has opened the object.
      text = object.json().substr(1);
    } else {
      text = (process_.empty() ? "" : "[" + process_ + "] ") + printable(line);
      if (repeated > 0) text += fmt::format(" (repeated {} more times)", repeated);
    }
    logger_.log(level, spdlog::string_view_t(text));
  }

  std::mutex mutex_;
  spdlog::logger logger_{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  bool isJson_ = false;
  std::string process_;
  Repeats repeats_;
};

Log& theLog() {
  static Log instance;
  return instance;
}

}  // namespace

void info(std::string_view line) {
  theLog().write(Level::info, line);
}

void warn(std::string_view line) {
  theLog().write(Level::warn, line);
}

void error(std::string_view line) {
  theLog().write(Level::err, line);
}

void setProcessName(std::string_view name) {
  theLog().setProcess(name);
}

Result<> setFormat(std::string_view name) {
  if (!sameKey(name, "text") && !sameKey(name, "json")) {
    return Error{fmt::format("expected text or json, got \"{}\"", name)};
  }
  theLog().setJson(sameKey(name, "json"));
  return {};
}

void sumUpRepeats() {
  theLog().sumUp(Clock::now());
}

RepeatsScope::~RepeatsScope() {
  theLog().sumUp(TimePoint::max());
}

}  // namespace millrace::log
