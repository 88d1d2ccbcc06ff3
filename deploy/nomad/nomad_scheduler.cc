#include "deploy/nomad/nomad_scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "deploy/nomad/allocations.h"
#include "deploy/nomad/nomad_job.h"
#include "deploy/nomad/nomad_logs.h"
#include "deploy/nomad/variables.h"
#include "topology/base/clock.h"

namespace millrace {
namespace {

using std::chrono::seconds;

std::string nameInUse(const std::string& name, std::string_view by) {
  return fmt::format(
      "the name \"{}\" is in use by a Nomad {} that is not Millrace's; choose a --name", name, by);
}

class NomadScheduler final : public Scheduler {
 public:
  NomadScheduler(NomadApi api, Hosting hosting)
      : api_(std::move(api)), hosting_(std::move(hosting)) {}

  // The list of variables would come back empty, not refused, for a token that may read none.
  Result<std::vector<std::string>> names() override {
    const Result<JsonView> jobs = api_.get("jobs?meta=true");
    if (!jobs) return jobs.error();
    std::vector<std::string> found;
    for (const JsonView& job : jobs->items()) {
      if (nomad::isOurs(job)) found.push_back(job["ID"].text());
    }
    return found;
  }

  Result<std::optional<Stored>> read(const std::string& name) override {
    return nomad::Variables(api_, name).read();
  }

  Result<Review> review(const Stored& next) override {
    const std::string& name = next.record.name();
    const Result<JsonView> job = api_.get("job/" + name);
    if (!job) return job.error();
    if (*job && !nomad::isOurs(*job)) return Review{nameInUse(name, "job")};
    const Result<bool> taken = nomad::Variables(api_, name).areTaken(next);
    if (!taken) return taken.error();
    if (*taken) return Review{nameInUse(name, "variable")};
    Review review{nomad::Variables::objectionTo(next)};
    if (*job) review.changes = hosting_.changesTo(nomad::hostingOf(*job));
    // A plan finds what Nomad would refuse, such as a token that may not submit jobs.
    const Result<JsonView> plan = api_.put("job/" + name + "/plan", jobFor(next.record, *job));
    if (!plan) return plan.error();
    return review;
  }

  Result<bool> write(const Stored& stored) override {
    return nomad::Variables(api_, stored.record.name()).write(stored);
  }

  // Scaling keeps what an operator has added to the job, such as constraints.
  Result<> arrange(const proto::Record& record) override {
    const std::string path = "job/" + record.name();
    const Result<JsonView> job = api_.get(path);
    if (!job) return job.error();
    if (*job && !nomad::isOurs(*job)) return Error{nameInUse(record.name(), "job")};
    const Result<bool> annexed = nomad::Variables(api_, record.name()).haveAnnex();
    if (!annexed) return annexed.error();
    const bool fits = (!*annexed || nomad::readsAnnex(*job)) &&
                      nomad::threadsOf(*job) == record.size().threads() &&
                      hosting_.changesTo(nomad::hostingOf(*job)).empty() &&
                      !(*job)["Stop"].isTrue();
    const std::string count = fmt::format(R"({{"Count": {}, "Target": {{"Group": "{}"}}}})",
                                          record.size().workers(), nomad::kGroup);
    const Result<JsonView> done =
        fits ? api_.put(path + "/scale", count) : api_.put(path, jobFor(record, *job));
    if (!done) return done.error();
    // Until then, the workers that are to be replaced would pass for the new ones.
    return poll(
        "evaluation/" + (*done)["EvalID"].text(), seconds(10),
        [](const JsonView& evaluation) { return evaluation["Status"].text() != "pending"; });
  }

  Result<> remove(const std::string& name) override {
    const std::string path = "job/" + name;
    const Result<JsonView> job = api_.get(path);
    if (!job) return job.error();
    Result<> done;
    if (nomad::isOurs(*job)) {
      // Once it is purged, Nomad no longer says when its workers have ended.
      done = api_.remove(path);
      const auto haveEnded = [](const JsonView& allocations) {
        return std::ranges::none_of(allocations.items(), nomad::isLive);
      };
      if (done) done = poll(path + "/allocations", seconds(35), haveEnded);
      if (done) done = api_.remove(path + "?purge=true");
    }
    return done ? nomad::Variables(api_, name).remove() : done;
  }

  Result<std::vector<Placement>> placements(const std::string& name) override {
    return nomad::placementsOf(api_, name);
  }

  Result<> printLogs(const std::string& name, uint64_t lines, bool follow) override {
    return nomad::printLogs(api_, name, lines, follow);
  }

 private:
  std::string jobFor(const proto::Record& record, const JsonView& running) const {
    return nomad::jobFor(record, hosting_.over(nomad::hostingOf(running)));
  }

  // Running out of time is no error, since Nomad goes on by itself.
  Result<> poll(const std::string& path, Duration limit, bool (*holds)(const JsonView&)) const {
    for (const TimePoint deadline = Clock::now() + limit; Clock::now() < deadline;) {
      const Result<JsonView> now = api_.get(path);
      if (!now) return now.error();
      if (holds(*now)) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return {};
  }

  NomadApi api_;
  Hosting hosting_;
};

}  // namespace

std::unique_ptr<Scheduler> makeNomadScheduler(NomadApi api, Hosting hosting) {
  return std::make_unique<NomadScheduler>(std::move(api), std::move(hosting));
}

}  // namespace millrace
