#include "topology/api/status.h"

namespace millrace {

void Verdict::add(Failure failure) {
  ++failureCount;
  if (failure.outcome > outcome) {
    outcome = failure.outcome;
    failures.insert(failures.begin(), std::move(failure));
  } else {
    failures.push_back(std::move(failure));
  }
  if (failures.size() > kMostFailures) failures.pop_back();
}

void Verdict::merge(const Verdict& other) {
  for (const Failure& failure : other.failures) add(failure);
  failureCount += other.failureCount - other.failures.size();
}

Status Status::of(Outcome outcome, std::string reason, std::string rule) {
  Status status;
  status.failure_.reset(new Failure{outcome, std::move(reason), std::move(rule)});
  return status;
}

void Status::Forget::operator()(Failure* failure) const {
  delete failure;
}

Status Status::fail(std::string reason, std::string rule) {
  return of(Outcome::kFailed, std::move(reason), std::move(rule));
}

Status Status::reject(std::string reason, std::string rule) {
  return of(Outcome::kRejected, std::move(reason), std::move(rule));
}

Status Status::lost(std::string reason) {
  return of(Outcome::kLost, std::move(reason), {});
}

Status Status::replay(std::string reason) {
  return of(Outcome::kReplay, std::move(reason), {});
}

}  // namespace millrace
