#pragma once

#include <string>

namespace millrace::amqp {

inline constexpr const char* kNotFound = "amqp:not-found";
inline constexpr const char* kNotImplemented = "amqp:not-implemented";
inline constexpr const char* kUnauthorized = "amqp:unauthorized-access";
inline constexpr const char* kResourceLimit = "amqp:resource-limit-exceeded";
inline constexpr const char* kPreconditionFailed = "amqp:precondition-failed";

// Why a connection, link or delivery failed.
struct Fault {
  // AMQP's name for it, if it has one.
  std::string condition;
  std::string text;
  // The broker ended the session or a link, and not the whole connection.
  bool partial = false;

  // Whether it says that the request was wrong, and not that the broker is unwell.
  bool isRefusal() const {
    return condition == kNotFound || condition == kNotImplemented || condition == kUnauthorized ||
           condition == kPreconditionFailed || condition == "amqp:invalid-field" ||
           condition == "amqp:not-allowed" || condition == "amqp:decode-error" ||
           condition == "amqp:link:message-size-exceeded";
  }
};

}  // namespace millrace::amqp
