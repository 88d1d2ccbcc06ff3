#pragma once

#include <string>
#include <vector>

#include "tools/bench/workloads.h"

namespace millrace::bench {

// One thing that select, branch or action can do, as a topology of its own.
struct Operation {
  std::string name;
  // The workload whose bodies it takes.
  std::string_view bodies;
  // The keys of each bolt in a chain. `FILE` stands for a file that holds a body.
  std::vector<std::string> bolts;
  // Whether it gives each item of a body, rather than one message.
  bool givesItems = false;
  // Whether the originals are consumed too, as XAMode and ActionOrder need if they are to wait.
  bool wiresBypass = false;
  // What to compare it with, if anything.
  std::string_view library;
  size_t (*bare)(const std::string& body) = nullptr;
};

// Every bolt emits on a stream called `done`.
std::vector<Operation> operations(const std::string& echoUrl);

}  // namespace millrace::bench
