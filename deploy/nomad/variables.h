#pragma once

#include "deploy/nomad/nomad_api.h"
#include "deploy/nomad/nomad_job.h"
#include "deploy/scheduler.h"

// A topology's record in Nomad's variables. One holds 64 KB, so a larger topology's files become an
// annex, which is spread over all three that its tasks may read with no policy of their own.
namespace millrace::nomad {

class Variables {
 public:
  Variables(const NomadApi& api, const std::string& name) : api_(api), paths_(variablesOf(name)) {}

  // As in Scheduler.
  Result<std::optional<Stored>> read() const;
  Result<bool> write(const Stored& stored) const;
  Result<> remove() const;

  // Whether any that `stored` needs is someone else's.
  Result<bool> areTaken(const Stored& stored) const;
  Result<bool> haveAnnex() const;
  // Empty if it fits.
  static std::string objectionTo(const Stored& stored);

 private:
  Result<JsonView> get(size_t index) const { return api_.get("var/" + paths_[index]); }
  Result<std::optional<Stored>> readOnce() const;
  Result<> removeAnnex() const;

  const NomadApi& api_;
  std::array<std::string, 3> paths_;
};

}  // namespace millrace::nomad
