// What the verbs do when a scheduler fails at one chosen step, which a real one can't be made to.
#include <gmock/gmock.h>

#include "deploy/control/deployment.h"
#include "tests/support/scratch_folder.h"

namespace millrace::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// It holds one topology, whose one worker follows the record at once.
class TroubledScheduler final : public Scheduler {
 public:
  Result<std::vector<std::string>> names() override { return std::vector<std::string>(); }
  Result<std::optional<Stored>> read(const std::string& /*name*/) override { return stored; }
  Result<bool> write(const Stored& next) override {
    if (isFull && next.record.size().revision() != stored->record.size().revision()) {
      return Error{"the store is full"};
    }
    stored = next;
    return true;
  }
  Result<> arrange(const proto::Record& /*record*/) override { return {}; }
  Result<> remove(const std::string& /*name*/) override { return Error{"not expected"}; }
  Result<std::vector<Placement>> placements(const std::string& /*name*/) override {
    if (failingLooks-- > 0) return Error{"there is no leader"};
    return std::vector<Placement>{{.worker = 0, .url = "memory"}};
  }
  Result<std::string> ask(const Placement& /*process*/, const std::string& /*token*/,
                          const std::string& /*path*/) override {
    proto::Status status;
    proto::WorkerStatus& worker = *status.add_workers();
    worker.set_state(proto::WorkerStatus::READY);
    worker.set_revision(stored->record.size().revision());
    worker.set_paused(stored->record.paused());
    worker.set_drained(stored->record.paused());
    return status.SerializeAsString();
  }
  Result<> printLogs(const std::string& /*name*/, uint64_t /*lines*/, bool /*follow*/) override {
    return Error{"not expected"};
  }

  std::optional<Stored> stored;
  bool isFull = false;
  int failingLooks = 0;
};

class SchedulerTrouble : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(submit("first"), ""); }

  // Gives the error, if there is one.
  std::string submit(const std::string& output, Duration patience = std::chrono::seconds(60)) {
    const std::string file = folder_.write("copy.yaml", R"(
spouts: [{id: in, type: file, path: in}]
streams: [{from: in, to: out}]
bolts: [{id: out, type: file, path: )" + output + "}]");
    Problems problems;
    std::optional<Bundle> bundle = Bundle::pack(file, problems);
    if (!bundle) return problems.describe();
    Deployment deployment(scheduler, "copy",
                          {patience, [this](const std::string& line) { told.push_back(line); }});
    const Result<> done = deployment.submit(*std::move(bundle), {});
    return done ? "" : done.error().message;
  }

  const proto::Record& record() const { return scheduler.stored->record; }

  TroubledScheduler scheduler;
  std::vector<std::string> told;

 private:
  ScratchFolder folder_;
};

TEST_F(SchedulerTrouble, AnUpdateThatCannotBeStoredLeavesTheOldRevisionActive) {
  scheduler.isFull = true;
  EXPECT_EQ(submit("second"), "the store is full");
  EXPECT_THAT(told, Contains("draining copy"));
  EXPECT_EQ(record().size().revision(), 1);
  EXPECT_FALSE(record().paused());
}

TEST_F(SchedulerTrouble, AWaitOutlastsAnErrorThatPassesAndReportsOneThatStays) {
  scheduler.failingLooks = 4;
  EXPECT_EQ(submit("first"), "");
  scheduler.failingLooks = 1000;
  EXPECT_THAT(submit("first", std::chrono::milliseconds(50)),
              HasSubstr("did not become ready within 0.05 s: there is no leader"));
}

TEST_F(SchedulerTrouble, AnUpdateThatWasCutOffIsFinishedWithNoDrain) {
  scheduler.stored->secrets.set_revision(0);
  EXPECT_EQ(submit("first"), "");
  EXPECT_THAT(told, Contains("finish an earlier update"));
  EXPECT_THAT(told, Not(Contains("draining copy")));
  EXPECT_EQ(record().size().revision(), 2);
  EXPECT_EQ(scheduler.stored->secrets.revision(), 2);
  EXPECT_FALSE(record().paused());
}

}  // namespace
}  // namespace millrace::test
