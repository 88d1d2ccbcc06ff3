#include "tools/bench/results.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/bench/measuring.h"

namespace millrace::bench {
namespace {

using Cells = std::vector<std::string>;

// Messages for each of these seconds.
Spread ratesOf(const std::vector<Measurement>& rounds, double Measurement::* seconds) {
  return spreadOf(
      rounds, [&](const Measurement& run) { return static_cast<double>(run.sent) / run.*seconds; });
}

Spread perCpuSecond(const Figures& figures) {
  return ratesOf(figures.oneCore, &Measurement::cpuSeconds);
}

std::string titleOf(const Peer& peer) {
  return static_cast<char>(std::toupper(peer.name.front())) + peer.name.substr(1);
}

// Millrace, then each peer that has figures.
auto enginesOf(const Row& row, const std::vector<Peer>& peers) {
  std::vector<std::pair<std::string, const Figures*>> engines{{"Millrace", &row.ours}};
  for (const Peer& peer : peers) {
    if (row.theirs.contains(peer.name))
      engines.emplace_back(titleOf(peer), &row.theirs.at(peer.name));
  }
  return engines;
}

void printCells(const Cells& cells) {
  fmt::print("| {} |\n", fmt::join(cells, " | "));
}

void printHeading(const Cells& cells) {
  printCells(cells);
  fmt::print("|{}|\n", fmt::join(Cells(cells.size(), "---"), "|"));
}

std::string lead(const Spread& own, const Spread& theirs) {
  const double ratio = own.median / theirs.median;
  return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", ratio < 2 ? 2 : 1, ratio,
                     own.least / theirs.most, own.most / theirs.least);
}

std::string shown(const Latency& latency) {
  if (latency.rate == 0) return "";
  const auto whole = [](double micros) {
    return micros < 100 ? fmt::format("{:.0f}", micros) : rounded(micros);
  };
  return fmt::format("{} / {} / {}", whole(latency.p50), whole(latency.p99), whole(latency.p999));
}

}  // namespace

void printLeadHeading(const std::vector<Peer>& peers) {
  Cells cells{"workload", "Millrace, messages a CPU-second"};
  std::string memory = "peak MB: Millrace";
  for (const Peer& peer : peers) {
    cells.push_back("lead over " + titleOf(peer));
    memory += " / " + titleOf(peer);
  }
  cells.push_back(memory);
  printHeading(cells);
}

void printLeads(const Row& row, const std::vector<Peer>& peers) {
  const Spread own = perCpuSecond(row.ours);
  Cells cells{row.name, rounded(own.median)};
  std::string memory = fmt::format("{:.0f}", row.ours.memory.peak);
  for (const Peer& peer : peers) {
    const auto its = row.theirs.find(peer.name);
    const bool failed = its == row.theirs.end();
    cells.push_back(failed ? "no result" : lead(own, perCpuSecond(its->second)));
    memory += failed ? " / -" : fmt::format(" / {:.0f}", its->second.memory.peak);
  }
  cells.push_back(memory);
  printCells(cells);
}

void printDetails(const std::vector<Row>& rows, const std::vector<Peer>& peers) {
  printHeading({"workload", "engine", "a second, 1 core", "2 cores", "MB without libraries",
                "first message, s", "offered a second", "p50 / p99 / p99.9, µs",
                "Millrace's at that rate"});
  for (const Row& row : rows) {
    for (const auto& [engine, its] : enginesOf(row, peers)) {
      const bool isOurs = its == &row.ours;
      printCells({isOurs ? row.name : "", engine,
                  rounded(ratesOf(its->oneCore, &Measurement::wallSeconds).median),
                  rounded(ratesOf(its->twoCores, &Measurement::wallSeconds).median),
                  fmt::format("{:.{}f}", its->memory.peak - its->memory.files, isOurs ? 1 : 0),
                  fmt::format("{:.2g}", its->secondsToFirst),
                  isOurs ? "" : rounded(its->latency.rate), shown(its->latency),
                  shown(its->millraceLatency)});
    }
  }
}

// It has no background, and its colours are half way between black and white, to suit any page.
std::string chartOf(const std::vector<Row>& rows, const std::vector<Peer>& peers) {
  constexpr size_t kPanelWidth = 380;
  constexpr size_t kLine = 19;
  constexpr size_t kTop = 50;
  constexpr size_t kBarLeft = 70;
  constexpr double kLongestBar = 220;
  const size_t panelHeight = kLine * (peers.size() + 3);
  std::string svg = fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="13" fill="#777e87">
<title>{2}</title>
<text y="18" font-size="15" font-weight="bold">{2}</text>
)svg",
      2 * kPanelWidth, kTop + (rows.size() + 1) / 2 * panelHeight - kLine,
      "Messages a CPU-second. Longer is better, and each workload has its own scale.");
  for (size_t panel = 0; panel < rows.size(); ++panel) {
    const auto engines = enginesOf(rows[panel], peers);
    double best = 0;
    for (const auto& [engine, its] : engines) best = std::max(best, perCpuSecond(*its).median);
    svg += fmt::format("<g transform=\"translate({} {})\"><text font-weight=\"bold\">{}</text>\n",
                       panel % 2 * kPanelWidth, kTop + panel / 2 * panelHeight, rows[panel].name);
    size_t baseline = 0;
    for (const auto& [engine, its] : engines) {
      const double rate = perCpuSecond(*its).median;
      const double length = kLongestBar * rate / best;
      baseline += kLine;
      svg += fmt::format(
          R"(<text y="{0}">{1}</text><rect x="{2}" y="{3}" width="{4:.1f}" height="14"{5}/>)"
          R"(<text x="{6:.0f}" y="{0}">{7}</text>)"
          "\n",
          baseline, engine, kBarLeft, baseline - 12, length,
          its == &rows[panel].ours ? R"( fill="#2f81f7")" : "", kBarLeft + length + 6,
          rounded(rate));
    }
    svg += "</g>\n";
  }
  return svg + "</svg>\n";
}

}  // namespace millrace::bench
