#include "topology/amqp/connection_settings.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "topology/base/text.h"
#include "topology/config/run_time_files.h"
#include "topology/config/value_types.h"

namespace millrace::amqp {
namespace {

void resolve(const Given& given, std::string_view key, std::string& path) {
  path = locateCredential(given.place(key), path);
}

}  // namespace

void TlsSettings::describe(Keys& keys) {
  keys.optional("ca", ca, "PEM file of the authorities to trust, in place of the system's.");
  keys.optional("certificate", certificate,
                "PEM file of a client certificate. With no `user`, it signs in by SASL EXTERNAL.");
  keys.optional("key", key, "PEM file of its private key, unless `certificate` holds that too.");
  keys.optional("keyPassword", keyPassword, "The key's password. Write it as `${VARIABLE}`.");
  keys.optional("serverName", serverName,
                "The name that the broker's certificate must have, if not the URL's host.");
  keys.optional("verifyHost", verifyHost,
                "Whether to check that name. The certificate's authority is always checked.");
}

void TlsSettings::check(const Given& given) {
  if (!key.empty() && certificate.empty()) given.error("key", "needs a `certificate` beside it");
  resolve(given, "ca", ca);
  resolve(given, "certificate", certificate);
  resolve(given, "key", key);
}

void ConnectionSettings::describe(Keys& keys) {
  keys.optional("url", urls,
                "The broker: `amqp://host:5672`, or `amqps://host:5671` for TLS. A path names a "
                "virtual host. A list is tried in turn.");
  keys.optional("user", user, "The name to sign in with, by SASL PLAIN.").alias("username");
  keys.optional("password", password, "Its password. Write it as `${VARIABLE}`.");
  keys.optional("passwordFile", passwordFile, "A file whose first line is the password.");
  keys.optional("allowPlaintextPassword", allowPlaintextPassword,
                "Lets the password go to another host without TLS.");
  keys.optional("tls", tls, "Certificates for an `amqps` URL.");
  keys.optional("heartbeat", heartbeat,
                "How long the broker may be silent before the connection counts as lost.");
  keys.optional("maxReconnectDelay", maxReconnectDelay,
                "The longest pause between tries to connect.");
}

void ConnectionSettings::check(const Given& given) {
  resolve(given, "passwordFile", passwordFile);
  if (given.has("password") && given.has("passwordFile")) {
    given.error("passwordFile", "give `password` or `passwordFile`, not both");
  }
  if (heartbeat < std::chrono::seconds(1)) given.error("heartbeat", "must be 1s or more");
  if (const Result<> usable = checkUse(); !usable) given.error("url", usable.error().message);
}

Result<> ConnectionSettings::checkUse() const {
  if (urls.empty()) return Error{"a broker is needed, such as url: amqp://127.0.0.1:5672"};
  for (const BrokerUrl& url : urls) {
    if (url.host.empty()) continue;  // It did not parse, which has been reported.
    const bool hasPassword = !password.empty() || !passwordFile.empty() || !url.password.empty();
    if (hasPassword && userFor(url).empty()) return Error{"a password needs a user"};
    if (url.secure) continue;
    if (!tls.ca.empty() || !tls.certificate.empty()) {
      return Error{fmt::format("certificates are given, so write amqps://{}", url.address())};
    }
    if (hasPassword && !url.isLoopback() && !allowPlaintextPassword) {
      return Error{fmt::format(
          "the password would go to {} unencrypted; use amqps://, or set allowPlaintextPassword",
          url.address())};
    }
  }
  return {};
}

Result<std::string> ConnectionSettings::passwordFor(const BrokerUrl& url) const {
  if (passwordFile.empty()) return password.empty() ? url.password : password;
  std::ifstream file(passwordFile);
  if (!file) {
    return Error{fmt::format("can't read the password file {}: {}", passwordFile, strerror(errno))};
  }
  std::string line;
  std::getline(file, line);
  if (line.ends_with('\r')) line.pop_back();
  return std::string(withoutBom(line));
}

}  // namespace millrace::amqp
