#include "tools/cli/watch/watched.h"

#include <fmt/core.h>

#include <future>

#include "deploy/http/client.h"
#include "tools/cli/operate/tokens.h"
#include "topology/base/text.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

constexpr const char* kWithBodies = "/api/status?bodies=1";

Result<std::string> askRun(const std::string& url, const std::string& path) {
  const Result<http::Address> address = addressOf(url);
  if (!address) return address.error();
  const Result<std::string> token = tokenFor(*address);
  if (!token) return token.error();
  Result<http::Answer> answer =
      http::send({"http://" + address->text() + path, {"Authorization: Bearer " + *token}});
  if (!answer) return answer.error();
  if (answer->status == 200) return std::move(answer->body);
  return Error{fmt::format("{} says: {}", address->text(), excerpt(trim(answer->body), 200))};
}

Result<proto::Status> parseStatus(const Result<std::string>& answer) {
  if (!answer) return answer.error();
  proto::Status status;
  if (!status.ParseFromString(*answer)) return Error{"what answered is not Millrace"};
  return status;
}

}  // namespace

bool isAddress(std::string_view name) {
  return name.find(':') != std::string_view::npos;
}

Result<http::Address> addressOf(std::string_view url) {
  constexpr std::string_view kScheme = "http://";
  if (url.starts_with(kScheme)) url.remove_prefix(kScheme.size());
  return http::Address::parse(url.substr(0, url.find('/')));
}

Result<proto::Status> Watched::status(bool bodies) const {
  if (isAddress(name_)) return parseStatus(askRun(name_, bodies ? kWithBodies : "/api/status"));
  Result<proto::Status> status = Deployment(scheduler_, name_, {}).status();
  if (!status || !bodies || status->report().failures().empty()) return status;
  const Result<> added = addBodies(*status);
  return added ? status : added.error();
}

Result<> Watched::addBodies(proto::Status& status) const {
  const Result<std::vector<std::string>> answers = askAll(kWithBodies);
  if (!answers) return answers.error();
  proto::Report sum;
  for (const std::string& answer : *answers) {
    if (const Result<proto::Status> part = parseStatus(answer)) addReport(sum, part->report());
  }
  *status.mutable_report()->mutable_failures() = sum.failures();
  return {};
}

Result<std::vector<std::string>> Watched::askAll(const std::string& path) const {
  if (isAddress(name_)) {
    const Result<std::string> answer = askRun(name_, path);
    if (!answer) return answer.error();
    return std::vector{*answer};
  }
  const Result<Stored> stored = Deployment(scheduler_, name_, {}).read();
  if (!stored) return stored.error();
  const Result<std::vector<Placement>> processes = scheduler_.placements(name_);
  if (!processes) return processes.error();
  std::vector<std::future<Result<std::string>>> asked;
  for (const Placement& process : *processes) {
    if (process.url.empty()) continue;
    asked.push_back(std::async(std::launch::async, [&] {
      return scheduler_.ask(process, stored->secrets.token(), path);
    }));
  }
  std::vector<std::string> answers;
  Error trouble{"none of its workers is running"};
  for (auto& future : asked) {
    if (Result<std::string> answer = future.get()) {
      answers.push_back(*std::move(answer));
    } else {
      trouble = answer.error();
    }
  }
  if (answers.empty()) return trouble;
  return answers;
}

ExitStatus Watched::complainOf(const Error& error) const {
  Deployment deployment(scheduler_, name_, {});
  const bool isUnknown = !isAddress(name_) && !deployment.read() && deployment.wasRefused();
  return complain(isUnknown ? ExitStatus::kWrongCall : ExitStatus::kRunTimeFailure, error.message);
}

void WatchingVerb::describeName(Arguments& arguments) {
  arguments.required("NAME", &name_, "The submitted topology, or the address that `run` printed.");
}

ExitStatus WatchingVerb::runOn(Scheduler& scheduler) {
  if (const Result<http::Address> address = addressOf(name_); isAddress(name_) && !address) {
    return complain(ExitStatus::kWrongCall, address.error().message);
  }
  if (Deployment deployment(scheduler, name_, {}); !isAddress(name_)) {
    if (const Result<Stored> stored = deployment.read(); !stored) {
      return complain(
          deployment.wasRefused() ? ExitStatus::kWrongCall : ExitStatus::kRunTimeFailure,
          stored.error().message);
    }
  }
  return watch(Watched(scheduler, name_));
}

}  // namespace millrace
