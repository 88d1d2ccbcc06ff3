#include "tools/cli/messages/broker_verb.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "topology/base/json_object.h"

namespace millrace {
namespace {

// Long enough for a broker that was started just before.
constexpr Duration kPatienceAtStart = std::chrono::seconds(3);
// Long enough for a broker to restart.
constexpr Duration kPatienceLater = std::chrono::seconds(60);

}  // namespace

void BrokerVerb::describe(Arguments& arguments) {
  arguments.required("URL", &url_, "The broker, such as amqp://127.0.0.1:5672.");
  arguments.optional("--user", &settings_.user,
                     "The name to sign in with. The password comes from MILLRACE_PASSWORD.");
  arguments.optional("--password-file", &settings_.passwordFile, "Or from this file's first line.");
  arguments.optional("--allow-plaintext-password", &settings_.allowPlaintextPassword,
                     "Lets the password go to another host without TLS.");
  arguments.optional("--ca", &settings_.tls.ca, "PEM file of the authorities to trust.");
  arguments.optional("--certificate", &settings_.tls.certificate,
                     "PEM file of a client certificate.");
  arguments.optional("--key", &settings_.tls.key, "PEM file of its private key.");
}

ExitStatus BrokerVerb::run() {
  const Result<amqp::BrokerUrl> url = amqp::BrokerUrl::parse(url_);
  if (!url) return complain(ExitStatus::kWrongCall, url.error().message);
  settings_.urls = {*url};
  settings_.maxReconnectDelay = std::chrono::milliseconds(500);
  const char* password = std::getenv("MILLRACE_PASSWORD");
  if (password && url->password.empty() && !settings_.userFor(*url).empty()) {
    settings_.password = password;
  }
  for (const Result<>& checked : {settings_.checkUse(), checkCall()}) {
    if (!checked) return complain(ExitStatus::kWrongCall, checked.error().message);
  }
  loop_ = makeEventLoop();
  alarm_ = loop_->timer([] {});
  work();
  return failure_.empty() ? ExitStatus::kSuccess : complain(ExitStatus::kRunTimeFailure, failure_);
}

amqp::Client::Health BrokerVerb::health() {
  return {[this](const std::string& reason) { trouble_ = reason; },
          [this](const amqp::Fault& fault) { fail(fault.text); }};
}

void BrokerVerb::fail(std::string reason) {
  if (failure_.empty()) failure_ = std::move(reason);
}

bool BrokerVerb::print(std::string& text) {
  if (!text.empty() && ::isatty(STDOUT_FILENO) != 0) text = terminalSafeJson(text);
  const bool written = text.empty() || (std::fwrite(text.data(), text.size(), 1, stdout) == 1 &&
                                        std::fflush(stdout) == 0);
  text.clear();
  if (!written) fail(std::string("can't write the output: ") + strerror(errno));
  return written;
}

void BrokerVerb::drive(std::initializer_list<amqp::Client*> clients,
                       const std::function<bool()>& step) {
  const auto turn = [&] {
    for (amqp::Client* client : clients) client->flush();
    loop_->turn(true);
  };
  bool hasWorked = false;
  std::optional<TimePoint> downSince;
  for (; failure_.empty() && step(); turn()) {
    if (std::ranges::all_of(clients, &amqp::Client::isReady)) {
      hasWorked = true;
      downSince.reset();
    } else if (!downSince) {
      downSince = Clock::now();
    } else if (!trouble_.empty() &&
               loop_->now() - *downSince > (hasWorked ? kPatienceLater : kPatienceAtStart)) {
      fail(trouble_);
      break;
    }
    if (hasWorked) troubles_.report("millrace", trouble_, loop_->now());
  }
  for (amqp::Client* client : clients) client->close();
  while (!std::ranges::all_of(clients, &amqp::Client::isClosed)) turn();
}

Result<amqp::Destination> BrokerVerb::destinationOf(const std::string& queue,
                                                    const std::string& topic) {
  if (queue.empty() == topic.empty()) return Error{"give either --queue NAME or --topic NAME"};
  if (topic.empty()) return amqp::Destination{queue};
  return amqp::Destination{topic, DestinationKind::kTopic};
}

}  // namespace millrace
