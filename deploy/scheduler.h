#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/deployment.pb.h"
#include "topology/base/result.h"

namespace millrace {

// A record as it was read, with what a compare-and-swap needs.
struct Stored {
  proto::Record record;
  proto::Secrets secrets;
  std::string version;
};

// A process that a scheduler runs for a topology, or is trying to.
struct Placement {
  // The worker that it runs. Without one, it runs them all.
  std::optional<uint32_t> worker;
  std::string host;
  // Where its Endpoints are, such as `http://10.0.0.7:24001`. Empty while it has none.
  std::string url;
  // What the scheduler knows of why it is not running.
  std::string trouble;
  // What the scheduler calls it.
  std::string id;
};

// What a scheduler has to say about a submission, before anything is changed.
struct Review {
  // Why it can't be run; empty if it can.
  std::string objection;
  // What would change in how the running workers are hosted. Any such change restarts them.
  std::vector<std::string> changes;
};

// What stores a topology's record and keeps its processes running. Each of those is `millrace
// worker`, and the scheduler keeps the files of its folder (see node/node_folder.h) up to date.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // For a topology that does not set them.
  virtual uint32_t defaultThreads(uint32_t /*workers*/) const { return 1; }

  virtual Result<std::vector<std::string>> names() = 0;
  // Nothing if no topology has that name.
  virtual Result<std::optional<Stored>> read(const std::string& name) = 0;
  virtual Result<Review> review(const Stored& /*next*/) { return Review(); }
  // Stores it unless its version is no longer the stored one, and says whether it did. An empty
  // version makes a new one.
  virtual Result<bool> write(const Stored& stored) = 0;
  // Starts or stops processes until the record's workers run, and no others.
  virtual Result<> arrange(const proto::Record& record) = 0;
  // Stops the processes, and forgets the record.
  virtual Result<> remove(const std::string& name) = 0;

  virtual Result<std::vector<Placement>> placements(const std::string& name) = 0;
  // The body of a GET of `path` from that process. Several threads may call it at once.
  virtual Result<std::string> ask(const Placement& process, const std::string& token,
                                  const std::string& path);
  // Writes each process's last lines to stdout, and with `follow` goes on.
  virtual Result<> printLogs(const std::string& name, uint64_t lines, bool follow) = 0;
};

}  // namespace millrace
