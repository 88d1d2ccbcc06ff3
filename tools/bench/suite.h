#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "topology/base/clock.h"

namespace millrace::bench {

struct Settings {
  // Of each run.
  Duration duration = std::chrono::seconds(1);
  // Runs only the rows whose name contains this. A comparison takes a list of workloads.
  std::string only;
  // For `pipelines` alone. Without one, a trial broker is started.
  std::string brokerUrl;
  // In place of a comparison's bytes a message, or of a verb's size.
  std::optional<size_t> size;
  // Whom to compare with, and where to write the chart.
  std::string peers = "storm,camel,flink";
  std::string chart;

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
