#include <fmt/core.h>

#include <algorithm>

#include "deploy/control/changes.h"
#include "deploy/control/deployment.h"
#include "deploy/outline.h"

// The part of Deployment that starts a topology or updates it.
namespace millrace {

Result<> Deployment::submit(Bundle bundle, const Submission& submission) {
  Result<> fit = checkName(name_);
  if (fit && submission.workers) fit = bundle.topology.config.checkWorkers(*submission.workers);
  if (!fit) return refuse(fit.error().message);
  bundle.record.set_name(name_);
  Result<std::optional<Stored>> stored = scheduler_.read(name_);
  if (!stored) return stored.error();
  return *stored ? update(std::move(bundle), **std::move(stored), submission)
                 : create(std::move(bundle), submission);
}

Result<std::vector<std::string>> Deployment::review(const Bundle& bundle) {
  Result<Review> review = scheduler_.review({bundle.record, bundle.secrets});
  if (!review) return review.error();
  if (!review->objection.empty()) return refuse(review->objection);
  return std::move(review->changes);
}

Result<> Deployment::create(Bundle bundle, const Submission& submission) {
  const uint32_t workers = submission.workers.value_or(bundle.topology.config.workers);
  bundle.makeFirstRevision(workers, scheduler_.defaultThreads(workers));
  if (const auto reviewed = review(bundle); !reviewed) return reviewed.error();
  const proto::Size& size = bundle.record.size();
  options_.progress(fmt::format("{} {} on {} worker{}",
                                submission.dryRun ? "would start" : "starting", name_,
                                size.workers(), size.workers() == 1 ? "" : "s"));
  if (submission.dryRun) return {};
  if (Result<> written = write({bundle.record, bundle.secrets}); !written) return written;
  if (Result<> started = scheduler_.arrange(bundle.record); !started) {
    const Result<> removed = scheduler_.remove(name_);
    return removed ? started : Error{started.error().message + "; " + removed.error().message};
  }
  return awaitReady(size);
}

Result<> Deployment::update(Bundle bundle, Stored stored, const Submission& submission) {
  // An earlier update stopped between the record and what goes with it.
  const bool wasCutOff = stored.secrets.revision() != stored.record.size().revision();
  if (stored.secrets.token().empty()) {
    return Error{name_ + " has lost its secrets; kill it, and submit again"};
  }
  Result<Bundle> running = Bundle::unpack(stored.record, stored.secrets);
  // As when its plug-in was built for an earlier release. Then only its size can be kept.
  const bool isUnreadable = !running;
  if (isUnreadable) {
    if (stored.record.format_version() != Bundle::kFormatVersion) return running.error();
    running = bundle;
    *running->record.mutable_size() = stored.record.size();
  }
  proto::Size& size = *bundle.record.mutable_size() = carriedSize(*running, bundle.topology);
  if (submission.workers) size.set_workers(*submission.workers);
  Changes changes = changesBetween(*running, bundle);
  if (isUnreadable) changes.unrelated = stored.record.main_file() != bundle.record.main_file();
  if (changes.unrelated && !submission.replace) {
    return refuse(fmt::format(
        "the name \"{}\" is in use by another topology, from {}; choose a --name, or --replace it",
        name_, stored.record.main_file()));
  }
  const Result<std::vector<std::string>> rehosting = review(bundle);
  if (!rehosting) return rehosting.error();
  std::ranges::copy(*rehosting, std::back_inserter(changes.lines));
  changes.needsRestart |= !rehosting->empty();
  if (wasCutOff || isUnreadable) {
    changes.lines.emplace_back(wasCutOff ? "finish an earlier update"
                                         : "replace a revision that this release can't load");
    changes.needsRestart = true;
  }
  if (const auto now = status(); changes.lines.empty() && now && stateOf(*now) == "failed") {
    changes = {{"restart, since it has failed"}, true};
  }
  for (const std::string& line : changes.lines) options_.progress(line);
  if (changes.lines.empty()) options_.progress(name_ + " is unchanged");
  if (stored.record.paused()) {
    options_.progress(fmt::format("{0} stays deactivated until `millrace activate {0}`", name_));
  }
  if (submission.dryRun) return {};

  bundle.record.set_paused(stored.record.paused());
  if (!changes.needsRestart) {
    *bundle.record.mutable_retired() = stored.record.retired();
    *bundle.record.mutable_retired_incarnations() = stored.record.retired_incarnations();
  }
  stored.record = bundle.record;
  *stored.secrets.mutable_variables() = bundle.secrets.variables();
  *stored.secrets.mutable_files() = bundle.secrets.files();
  if (changes.needsRestart) return restartWith(std::move(stored));
  if (!changes.lines.empty()) return rescale(std::move(stored));
  Result<> done = write(stored);
  if (done) done = scheduler_.arrange(stored.record);
  return done ? awaitReady(size) : done;
}

// Two revisions can't exchange tuples, so the old one drains first, and nothing is replayed.
Result<> Deployment::restartWith(Stored next) {
  if (Result<> drained = drain(); !drained) return drained;
  const Result<Stored> paused = read();
  if (!paused) return paused.error();
  next.version = paused->version;
  proto::Size& size = *next.record.mutable_size();
  size.set_revision(paused->record.size().revision() + 1);
  size.set_epoch(0);
  next.secrets.set_revision(size.revision());
  if (Result<> written = write(next); !written) {
    // The old revision is to go on as it was.
    static_cast<void>(edit([&](Stored& now) { now.record.set_paused(next.record.paused()); }));
    return written;
  }
  const Result<> arranged = scheduler_.arrange(next.record);
  return arranged ? awaitReady(size) : arranged;
}

}  // namespace millrace
