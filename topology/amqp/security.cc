#include "topology/amqp/security.h"

#include <fmt/core.h>
#include <proton/connection.h>
#include <proton/sasl.h>
#include <proton/ssl.h>

#include <memory>

#include "topology/base/free_with.h"

namespace millrace::amqp {
namespace {

const std::string& serverName(const TlsSettings& tls, const BrokerUrl& url) {
  return tls.serverName.empty() ? url.host : tls.serverName;
}

Result<> startTls(pn_transport_t* transport, const TlsSettings& tls, const BrokerUrl& url) {
  const std::unique_ptr<pn_ssl_domain_t, FreeWith<pn_ssl_domain_free>> domain(
      pn_ssl_domain(PN_SSL_MODE_CLIENT));
  if (!domain) return Error{"TLS can't be set up"};
  if (!tls.ca.empty() && pn_ssl_domain_set_trusted_ca_db(domain.get(), tls.ca.c_str()) != 0) {
    return Error{fmt::format("can't read PEM certificates from {}", tls.ca)};
  }
  const std::string& key = tls.key.empty() ? tls.certificate : tls.key;
  if (!tls.certificate.empty() &&
      pn_ssl_domain_set_credentials(domain.get(), tls.certificate.c_str(), key.c_str(),
                                    tls.keyPassword.c_str()) != 0) {
    return Error{fmt::format("can't use the client certificate {} with the key in {}",
                             tls.certificate, key)};
  }
  const auto checks = tls.verifyHost ? PN_SSL_VERIFY_PEER_NAME : PN_SSL_VERIFY_PEER;
  pn_ssl_t* ssl = pn_ssl(transport);
  if (pn_ssl_domain_set_peer_authentication(domain.get(), checks, nullptr) != 0 ||
      pn_ssl_init(ssl, domain.get(), nullptr) != 0 ||
      pn_ssl_set_peer_hostname(ssl, serverName(tls, url).c_str()) != 0) {
    return Error{"TLS can't be set up"};
  }
  return {};
}

}  // namespace

Result<> secure(pn_connection_t* connection, pn_transport_t* transport,
                const ConnectionSettings& settings, const BrokerUrl& url) {
  if (const Result<> usable = settings.checkUse(); !usable) return usable;
  if (url.secure) {
    if (const Result<> started = startTls(transport, settings.tls, url); !started) return started;
  }
  // RabbitMQ's form. Other brokers go by the host's name, and ignore it.
  const std::string host =
      url.virtualHost.empty() ? serverName(settings.tls, url) : "vhost:" + url.virtualHost;
  pn_connection_set_hostname(connection, host.c_str());

  // Left to itself, Proton would ignore a password and sign in as anonymous.
  pn_sasl_t* sasl = pn_sasl(transport);
  const std::string& user = settings.userFor(url);
  if (user.empty()) {
    pn_sasl_allowed_mechs(sasl, settings.tls.certificate.empty() ? "ANONYMOUS" : "EXTERNAL");
    return {};
  }
  const Result<std::string> password = settings.passwordFor(url);
  if (!password) return password.error();
  pn_sasl_allowed_mechs(sasl, "PLAIN");
  pn_sasl_set_allow_insecure_mechs(sasl, true);
  pn_connection_set_user(connection, user.c_str());
  pn_connection_set_password(connection, password->c_str());
  return {};
}

}  // namespace millrace::amqp
