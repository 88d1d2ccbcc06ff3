#pragma once

#include <functional>

#include "deploy/http/server.h"
#include "tools/cli/operate/scheduler_verb.h"

namespace millrace {

// A running topology as `status`, `top`, `tap` and `ui` see it.
class Watched {
 public:
  // `name` is a submitted topology's, or the address that `millrace run` has printed.
  Watched(Scheduler& scheduler, std::string name) : scheduler_(scheduler), name_(std::move(name)) {}

  Result<proto::Status> status(bool bodies = false) const;
  // The answer to a GET from each of its processes that gives one. It is an error if none does.
  Result<std::vector<std::string>> askAll(const std::string& path) const;

  // Prints an error from `status`. If no topology has that name, the call was wrong.
  ExitStatus complainOf(const Error& error) const;

 private:
  Result<> addBodies(proto::Status& status) const;

  Scheduler& scheduler_;
  std::string name_;
};

// A name has no colon.
bool isAddress(std::string_view name);
// `HOST:PORT`, with or without `http://` and a path.
Result<http::Address> addressOf(std::string_view url);

class WatchingVerb : public SchedulerVerb {
 protected:
  void describeName(Arguments& arguments);
  virtual ExitStatus watch(const Watched& topology) = 0;

 private:
  ExitStatus runOn(Scheduler& scheduler) final;

  std::string name_;
};

}  // namespace millrace
