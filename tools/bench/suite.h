#pragma once

#include <functional>
#include <map>
#include <string>

#include "topology/base/clock.h"

namespace millrace::bench {

struct Settings {
  // Of each run.
  Duration duration = std::chrono::seconds(1);
  // Runs only the rows whose name contains this.
  std::string only;
  // Without one, a trial broker is started.
  std::string brokerUrl;
  // For `peers`: a body's size in bytes, Millrace's worker processes, and whom to compare with.
  size_t size = 1000;
  int workers = 1;
  std::string peers = "storm,camel,flink";

  bool wants(std::string_view row) const { return row.find(only) != std::string_view::npos; }
};

// Each prints one table.
std::map<std::string, std::function<void(const Settings&)>>& suites();

struct SuiteRegistration {
  SuiteRegistration(std::string name, std::function<void(const Settings&)> run) {
    suites().emplace(std::move(name), std::move(run));
  }
};

}  // namespace millrace::bench
