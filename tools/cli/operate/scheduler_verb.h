#pragma once

#include "deploy/control/deployment.h"
#include "tools/cli/verb.h"

namespace millrace {

// The path of this program, for starting it again.
std::string ownProgram();

// A verb that works on whichever scheduler its options choose.
class SchedulerVerb : public Verb {
 public:
  // An override calls the one here too.
  void describe(Arguments& arguments) override;
  ExitStatus run() final;

 protected:
  virtual ExitStatus runOn(Scheduler& scheduler) = 0;
  // For a verb that may start workers anew.
  void describeHosting(Arguments& arguments);

 private:
  Result<std::unique_ptr<Scheduler>> chooseScheduler() const;

  bool local_ = false;
  std::optional<std::string> nomad_;
  bool kubernetes_ = false;
  std::optional<std::string> namespace_;
  std::optional<std::string> context_;
  std::optional<std::string> program_;
  std::optional<std::string> image_;
  std::optional<uint64_t> memoryMb_;
};

// A verb that works on one submitted topology. It prints the deployment's progress.
class DeploymentVerb : public SchedulerVerb {
 protected:
  virtual ExitStatus runOn(Deployment& deployment) = 0;
  ExitStatus runOn(Scheduler& scheduler) override;

  void describeName(Arguments& arguments);
  void describeWait(Arguments& arguments, std::string help);
  // Prints `done`, or else the error, and gives the exit status that fits.
  static ExitStatus conclude(const Deployment& deployment, const Result<>& result,
                             const std::string& done);

  std::string name_;

 private:
  std::optional<Duration> wait_;
};

}  // namespace millrace
