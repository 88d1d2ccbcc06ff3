#include <gmock/gmock.h>

#include <random>
#include <set>

#include "spouts/jms/intake.h"
#include "spouts/jms/ledger.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using Mode = AcknowledgeMode;

// A ledger of messages named by letters, whose broker writes down what it is told.
class Books : Ledger::Broker {
 public:
  Books(Mode mode, std::string_view names, uint32_t batchSize = 100)
      : ledger({.mode = mode, .retry = {.attempts = 2}, .batchSize = batchSize}, *this, counts) {
    for (const char name : names) receive(name);
  }

  void receive(char name) {
    ids[name] = ledger.add(Message(Bytes::copy({&name, 1})),
                           reinterpret_cast<Ledger::Delivery>(&(names_[name] = name)), 1);
  }
  std::string emit() {
    std::string names;
    while (const auto id = ledger.next(now)) names += ledger.message(*id).body().view();
    return names;
  }
  void ack(std::string_view names) {
    for (const char name : names) EXPECT_TRUE(ledger.ack(ids[name])) << name;
  }
  bool fail(char name, Outcome outcome = Outcome::kFailed) {
    return ledger.fail(ids[name], {.outcome = outcome}, now);
  }
  // `+a` accepted, `-a` given back, `[ab]` committed, `!a` dead-lettered.
  std::string told() {
    ledger.flush(now);
    return std::exchange(told_, {});
  }

  SourceCounts counts;
  Ledger ledger;
  std::map<char, MessageId> ids;
  TimePoint now;

 private:
  static char nameOf(Ledger::Delivery delivery) { return *reinterpret_cast<char*>(delivery); }
  void accept(Ledger::Delivery delivery) override { told_ += {'+', nameOf(delivery)}; }
  void giveBack(Ledger::Delivery delivery) override { told_ += {'-', nameOf(delivery)}; }
  void commit(std::vector<Ledger::Delivery> batch) override {
    told_ += '[';
    for (const Ledger::Delivery delivery : batch) told_ += nameOf(delivery);
    told_ += ']';
  }
  void bury(MessageId /*id*/, const Message& message, const Verdict& /*verdict*/,
            uint32_t /*attempts*/) override {
    told_ += "!" + message.body().str();
  }

  std::map<char, char> names_;
  std::string told_;
};

TEST(Ledger, IndividualRetriesOneAfterAPauseAndAcceptsItOnceItsLetterIsSafe) {
  Books books(Mode::kIndividual, "ab");
  EXPECT_EQ(books.emit(), "ab");
  books.ack("b");
  books.fail('a');
  EXPECT_EQ(books.told(), "+b");
  books.receive('c');
  EXPECT_EQ(books.emit(), "c");
  books.now = *books.ledger.nextDue();
  EXPECT_EQ(books.emit(), "a");
  books.fail('a');
  EXPECT_EQ(books.told(), "!a");
  books.ledger.buried(books.ids['a']);
  EXPECT_EQ(books.told(), "+a");
  EXPECT_EQ(books.counts.deadLettered, 1);
}

TEST(Ledger, LateVerdictsSettleNothing) {
  Books books(Mode::kIndividual, "ab");
  books.emit();
  books.ack("a");
  books.receive('c');
  books.emit();
  EXPECT_FALSE(books.ledger.ack(books.ids['a']));
  EXPECT_FALSE(books.fail('a'));
  EXPECT_EQ(books.told(), "+a");
  books.ledger.connectionLost();
  books.ack("b");
  books.fail('c');
  EXPECT_EQ(books.told(), "");
  EXPECT_EQ(books.counts.pending(), 0);
}

TEST(Ledger, ClientAcceptsInArrivalOrderAndChargesOnlyTheOneThatFailed) {
  Books books(Mode::kClient, "abcd");
  books.emit();
  books.ack("ca");
  EXPECT_EQ(books.told(), "+a");
  books.fail('b');
  books.ack("d");
  EXPECT_EQ(books.emit(), "");
  books.now += 1s;
  EXPECT_EQ(books.emit(), "bcd");
  books.ack("bd");
  books.fail('c');
  EXPECT_EQ(books.told(), "+b");
  books.now += 1s;
  EXPECT_EQ(books.emit(), "cd");
  books.ack("dc");
  EXPECT_EQ(books.told(), "+c+d");
}

TEST(Ledger, DupsOkWaitsForABatchOrAMoment) {
  Books books(Mode::kDupsOk, "abc", 2);
  books.emit();
  books.ack("a");
  EXPECT_EQ(books.told(), "");
  books.ack("b");
  EXPECT_EQ(books.told(), "+a+b");
  books.ack("c");
  EXPECT_EQ(books.told(), "");
  books.now = *books.ledger.nextDue();
  EXPECT_EQ(books.told(), "+c");
}

TEST(Ledger, AFailRollsTheWholeTransactionBack) {
  Books books(Mode::kSessionTransacted, "abc");
  books.emit();
  books.ack("ab");
  books.fail('c');
  EXPECT_EQ(books.told(), "");
  books.now += 1s;
  EXPECT_EQ(books.emit(), "abc");
  books.ack("abc");
  EXPECT_EQ(books.told(), "[abc]");
  EXPECT_EQ(books.counts.accepted, 0);
  books.ledger.committed();
  EXPECT_EQ(books.counts.accepted, 3);
}

TEST(Ledger, PausingGivesBackAllThatIsNotAtWork) {
  Books books(Mode::kIndividual, "abc");
  books.emit();
  books.fail('a');
  books.receive('d');
  books.ledger.pause();
  books.fail('b');
  books.ack("c");
  EXPECT_EQ(books.told(), "-a-d-b+c");
}

// Plays random verdicts, and returns the names as they were settled.
std::string settleAtRandom(Books& books, std::mt19937& random) {
  std::string inFlight;
  std::string settled;
  std::set<char> finished;
  for (int step = 0; step < 5000 && books.ledger.held() > 0; ++step, books.now += 100ms) {
    inFlight += books.emit();
    if (!inFlight.empty()) {
      const char name = inFlight[random() % inFlight.size()];
      std::erase(inFlight, name);
      if (const auto outcome = static_cast<Outcome>(random() % 20);
          outcome > Outcome::kFailed || outcome == Outcome::kDone) {
        books.ack({&name, 1});
        finished.insert(name);
      } else {
        books.fail(name, outcome);
      }
    }
    for (char sign = 0; const char name : books.told()) {
      if (!std::isalpha(name)) {
        sign = name;
        if (sign == ']') books.ledger.committed();
      } else if (sign == '!') {
        finished.insert(name);
        books.ledger.buried(books.ids[name]);
      } else {
        EXPECT_TRUE(finished.contains(name)) << name;
        settled += name;
      }
    }
  }
  return settled + books.told();
}

TEST(Ledger, EachMessageIsSettledOnceAndOnlyAfterItsWork) {
  const std::string names = "abcdefghijkl";
  for (const Mode mode :
       {Mode::kIndividual, Mode::kClient, Mode::kDupsOk, Mode::kSessionTransacted}) {
    for (unsigned seed = 0; seed < 200; ++seed) {
      SCOPED_TRACE(testing::Message() << "mode " << static_cast<int>(mode) << ", seed " << seed);
      std::mt19937 random(seed);
      Books books(mode, names, 3);
      std::string settled = settleAtRandom(books, random);
      std::erase(settled, '+');
      if (mode == Mode::kIndividual) std::ranges::sort(settled);
      ASSERT_EQ(settled, names);
      ASSERT_EQ(books.counts.pending(), 0);
    }
  }
}

TEST(Intake, GivesCreditByCountAndByBytes) {
  const TimePoint now;
  Intake intake({.messages = 100, .bytes = 10'000});
  EXPECT_EQ(intake.newCredit(0, {}, now), 1);
  EXPECT_TRUE(intake.admit(10, false, {}, now));
  EXPECT_EQ(intake.newCredit(0, {1, 10}, now), 99);
  EXPECT_EQ(intake.newCredit(60, {1, 10}, now), std::nullopt);
  EXPECT_EQ(intake.newCredit(0, {100, 1000}, now), std::nullopt);
  intake.admit(2000, false, {}, now);
  EXPECT_EQ(intake.newCredit(0, {1, 2000}, now), 4);
  intake.admit(1'000'000, false, {}, now);
  EXPECT_EQ(intake.newCredit(0, {}, now), 1);
}

TEST(Intake, DoesNotWaitForMessagesOfALostConnection) {
  const Intake intake({.messages = 100, .bytes = 10'000});
  EXPECT_EQ(intake.newCredit(0, {.messages = 5, .bytes = 50, .unsettled = 0}, {}), 1);
  EXPECT_EQ(intake.newCredit(0, {.messages = 100, .bytes = 50, .unsettled = 0}, {}), std::nullopt);
}

TEST(Intake, HoldsASuspectOnlyOnItsOwn) {
  const TimePoint now;
  Intake intake({.messages = 100, .bytes = 10'000});
  intake.admit(10, false, {}, now);
  EXPECT_FALSE(intake.admit(10, true, {1, 10}, now));
  EXPECT_EQ(intake.newCredit(50, {1, 10}, now), 0);
  const TimePoint later = intake.quietUntil();
  EXPECT_EQ(intake.newCredit(0, {}, later), 1);
  EXPECT_TRUE(intake.admit(10, true, {}, later));
  EXPECT_EQ(intake.newCredit(0, {1, 10}, later), std::nullopt);
}

}  // namespace
}  // namespace millrace
