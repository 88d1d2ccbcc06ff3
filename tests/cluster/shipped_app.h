#pragma once

#include "tests/cluster_rig/target.h"

namespace millrace::test {

// A topology whose password file and scripts only its submitter can see.
class ShippedApp {
 public:
  // Its scripts write `mark` to a file.
  ShippedApp(std::string name, const std::string& mark);

  void setMark(const std::string& mark) const;
  void addData(const std::string& bytes) const;
  Finished submit(const Target& target, const Words& options) const;
  // Until a worker's script has written that mark.
  void awaitMark(const std::string& mark) const;

 private:
  std::string name_;
  ScratchFolder folder_;
};

}  // namespace millrace::test
