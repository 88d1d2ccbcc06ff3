#pragma once

#include <vector>

#include "topology/amqp/broker_url.h"
#include "topology/config/keys.h"

namespace millrace::amqp {

struct TlsSettings {
  std::string ca;
  std::string certificate;
  std::string key;
  std::string keyPassword;
  std::string serverName;
  bool verifyHost = true;

  void describe(Keys& keys);
  void check(const Given& given);
};

// How to reach a broker: the keys that the JMS spout and sink share.
struct ConnectionSettings {
  std::vector<BrokerUrl> urls;
  std::string user;
  std::string password;
  // Read at each connection, so that a new password needs no restart.
  std::string passwordFile;
  bool allowPlaintextPassword = false;
  TlsSettings tls;
  Duration heartbeat = std::chrono::seconds(30);
  Duration maxReconnectDelay = std::chrono::seconds(5);

  void describe(Keys& keys);
  void check(const Given& given);
  // Why these settings must not be used, if that is so.
  Result<> checkUse() const;

  const std::string& userFor(const BrokerUrl& url) const { return user.empty() ? url.user : user; }
  Result<std::string> passwordFor(const BrokerUrl& url) const;
};

}  // namespace millrace::amqp
