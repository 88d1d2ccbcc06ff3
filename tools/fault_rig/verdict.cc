#include "tools/fault_rig/verdict.h"

#include <fmt/core.h>

namespace millrace::test {
namespace {

using Outcome = LineLedger::Outcome;

constexpr std::pair<std::string_view, size_t Outcome::*> kColumns[] = {
    {"sent", &Outcome::messages},      {"confirmed", &Outcome::confirmed},
    {"finished", &Outcome::finished},  {"outputs", &Outcome::outputs},
    {"repeats", &Outcome::duplicates}, {"wrong ids", &Outcome::wrongIds},
    {"strays", &Outcome::strays},      {"given up", &Outcome::healthyDeadLetters},
    {"held", &Outcome::held},          {"lost", &Outcome::lost}};

void printRow(std::string_view name, const Outcome& outcome) {
  fmt::print("{:<15}", name);
  for (const auto& [title, member] : kColumns) fmt::print("{:>10}", outcome.*member);
  fmt::print("\n");
}

}  // namespace

bool printVerdict(const NamedOutcomes& outcomes) {
  fmt::print("\n{:<15}", "route");
  for (const auto& [title, member] : kColumns) fmt::print("{:>10}", title);
  fmt::print("\n");
  Outcome all;
  for (const auto& [name, outcome] : outcomes) {
    printRow(name, outcome);
    for (const auto& [title, member] : kColumns) all.*member += outcome.*member;
  }
  if (outcomes.size() > 1) printRow("all", all);
  fmt::print("\n");
  const auto complain = [](size_t count, std::string_view verdict, std::string_view what) {
    if (count > 0) fmt::print("{}: {} {}.\n", verdict, count, what);
  };
  complain(all.lost, "LOST", "confirmed messages are unfinished, and no broker has them");
  complain(all.held, "STALLED", "messages are unfinished, and their broker still has them");
  complain(all.messages - all.confirmed, "Unconfirmed", "messages, which no broker answered for");
  complain(all.healthyDeadLetters, "GIVEN UP", "healthy messages were dead-lettered");
  complain(all.wrongIds, "WRONG IDS", "outputs changed their id, or have another's");
  complain(all.strays, "STRAYS", "outputs come from no message");
  if (all.isClean()) fmt::print("None was lost, and every repeat had its first copy's id.\n");
  return all.isClean();
}

}  // namespace millrace::test
