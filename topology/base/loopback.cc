#include "topology/base/loopback.h"

#include <arpa/inet.h>

#include "topology/base/text.h"

namespace millrace {

bool isLoopbackHost(const std::string& host) {
  if (in_addr v4{}; ::inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  if (in6_addr v6{}; ::inet_pton(AF_INET6, host.c_str(), &v6) == 1)
    return IN6_IS_ADDR_LOOPBACK(&v6);
  return equalsIgnoreAsciiCase(host, "localhost");
}

}  // namespace millrace
