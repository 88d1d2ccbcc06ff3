#include "tools/cli/operate/submission_arguments.h"

#include <algorithm>
#include <filesystem>

#include "tools/cli/definition.h"
#include "tools/cli/operate/tokens.h"

namespace millrace {

void SubmissionArguments::describe(Arguments& arguments) {
  arguments.required("FILE", &file_, "The topology.");
  arguments.optional("--name", &name_, "In place of the file's name for it.");
  arguments.optional("--workers", &workers_, "In place of the file's number of workers.");
  arguments.optional("--file-root", &fileRoots_,
                     "A folder beneath which a path built from message data may lie.");
}

std::optional<Bundle> SubmissionArguments::pack() const {
  Problems problems;
  std::optional<Bundle> bundle = Bundle::pack(file_, problems);
  if (bundle) bundle->secrets.set_token(tokenToServeWith());
  printProblems(problems);
  if (!bundle) return bundle;
  for (const std::string& root : fileRoots_) {
    bundle->record.add_file_roots(
        bundle->topology.config.fileRoots.emplace_back(std::filesystem::absolute(root)));
  }
  if (!name_.empty()) bundle->record.set_name(name_);
  return bundle;
}

std::optional<uint32_t> SubmissionArguments::workers() const {
  if (!workers_) return std::nullopt;
  return std::min<uint64_t>(*workers_, UINT32_MAX);
}

}  // namespace millrace
