#include "tests/cluster_rig/line_ledger.h"

#include <gtest/gtest.h>

namespace millrace::test {
namespace {

Message lineOf(std::string_view body, std::string_view id) {
  Message line(Bytes::copy(body));
  line.editHeaders().messageId = Bytes::copy(id);
  return line;
}

TEST(LineLedger, IsCleanOnceEveryLineAndDueLetterHasCome) {
  LineLedger ledger("q", {2, 0});
  EXPECT_EQ(ledger.send().body(), "0.0\n0.1\n");
  ledger.noteDeadLetter(ledger.send());
  ledger.noteLine(lineOf("0.1", "b"));
  ledger.noteLine(lineOf("0.1", "b"));
  EXPECT_FALSE(ledger.outcome().isClean());
  ledger.noteLine(lineOf("0.0", "a"));
  EXPECT_TRUE(ledger.outcome().isClean());
  EXPECT_EQ(ledger.outcome().duplicates, 1);
  EXPECT_EQ(ledger.oldestOpen(), 2);
}

TEST(LineLedger, TellsALossFromAStallADeadLetterAndAnUnconfirmedSend) {
  LineLedger ledger("q", {1});
  ledger.send();
  ledger.noteHeld(ledger.send());
  ledger.noteDeadLetter(ledger.send());
  ledger.send();
  for (const size_t number : {0, 1, 2}) ledger.confirm(number);
  const LineLedger::Outcome outcome = ledger.outcome();
  EXPECT_EQ(outcome.lost, 1);
  EXPECT_EQ(outcome.held, 1);
  EXPECT_EQ(outcome.healthyDeadLetters, 1);
  EXPECT_EQ(outcome.confirmed, 3);
}

TEST(LineLedger, FindsChangedIdsSharedIdsAndStrays) {
  LineLedger ledger("q", {2});
  ledger.send();
  for (const auto& [body, id] : {std::pair("0.0", "a"),
                                 {"0.0", "changed"},
                                 {"0.1", "a"},
                                 {"0.2", "c"},
                                 {"1.0", "d"},
                                 {"", "e"}}) {
    ledger.noteLine(lineOf(body, id));
  }
  EXPECT_EQ(ledger.outcome().wrongIds, 2);
  EXPECT_EQ(ledger.outcome().strays, 3);
}

}  // namespace
}  // namespace millrace::test
