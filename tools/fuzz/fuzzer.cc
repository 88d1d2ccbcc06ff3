#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets.h"

// libFuzzer's entry points. MILLRACE_FUZZ names the target, and the last argument is its corpus.
namespace {

const millrace::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const auto& targets = millrace::fuzz::targets();
  const char* name = std::getenv("MILLRACE_FUZZ");
  if (name == nullptr || !targets.contains(name)) {
    for (const auto& [known, target] : targets) std::cout << known << '\n';
    std::exit(name == nullptr ? 0 : 2);
  }
  chosen = &targets.at(name);
  for (size_t index = 0; index < chosen->seeds.size(); ++index) {
    std::ofstream(std::string((*words)[*count - 1]) + "/seed" + std::to_string(index))
        << chosen->seeds[index];
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen->run({data, size});
  return 0;
}
