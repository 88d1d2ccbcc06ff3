#include "tools/bench/contests.h"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "tools/bench/rig.h"

namespace millrace::bench {
namespace {

// Each customer has a rule, which puts its own heading on the body.
std::string routerBolts(uint32_t parallelism) {
  std::string bolt = fmt::format(
      "\n  - id: desks\n    type: action\n    parallelism: {}\n    Ruleset:\n", parallelism);
  for (size_t rule = 0; rule < kCustomers; ++rule) {
    bolt += fmt::format(
        "      - {{Name: r{0}, JMSPropertyGroup: [{{JMSType: ^order$, customer: ^c{0}$}}], "
        "FormatterArgument: [{{FieldName: body, Template: ['desk {0}: ##body##']}}]}}\n",
        rule);
  }
  return bolt;
}

std::string wordBolts(uint32_t parallelism) {
  return fmt::format(
      "\n  - {{id: items, type: select, parallelism: {}, Ruleset: [{{Name: order, "
      "JMSPropertyGroup: "
      "[{{JMSType: ^order$}}], StringProperty: {{}}, EOTBytes: '0x20', Offtail: 1}}]}}\n",
      parallelism);
}

// Of 10,000 words, the nth comes about once in n, as in prose.
std::string prose(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string body;
  while (body.size() < size) {
    const double share = static_cast<double>(random() % 1'000'000) / 1e6;
    const auto rank = static_cast<uint32_t>(std::pow(10'000, share));
    std::minstd_rand letters(rank);
    for (uint32_t left = 3 + rank % 7; left > 0; --left) {
      body += static_cast<char>('a' + letters() % 26);
    }
    body += ' ';
  }
  return body;
}

}  // namespace

std::string Contest::topology(int workers, uint32_t threads) const {
  return fmt::format(
      "config: {{topology.workers: {0}, topology.worker.threads: {1}}}\n"
      "spouts: [{{id: in, type: samples, parallelism: {1}}}]\n"
      "bolts:{2}  - {{id: out, type: tally, parallelism: {3}, countsWords: {4}}}\nstreams:{5}",
      workers, threads, bolts(threads), countsWords ? 2 : threads, countsWords, streams);
}

std::string Contest::fileTopology(const std::string& input, const std::string& output) const {
  return fmt::format(
      "name: bench\nspouts: [{{id: in, type: file, path: '{}'}}]\n"
      "bolts:{}  - {{id: out, type: file, path: '{}'}}\nstreams:{}",
      input, bolts(1), output, streams);
}

std::vector<Contest> contests() {
  std::vector<Contest> all;
  for (const Workload& workload : workloads()) {
    all.push_back({workload, std::bind_front(&Workload::bolts, workload), Workload::streams()});
  }
  all.push_back({{"router", workloads().front().body},
                 routerBolts,
                 " [{from: in, to: desks}, {from: desks, stream: done, to: out}]\n"});
  all.push_back({{"words", prose},
                 wordBolts,
                 " [{from: in, to: items}, {from: items, stream: done, to: out, grouping: {type: "
                 "FIELDS, args: [body]}}]\n",
                 true});
  return all;
}

}  // namespace millrace::bench
