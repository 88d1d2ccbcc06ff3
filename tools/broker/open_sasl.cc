#include "tools/broker/open_sasl.h"

#include <proton/sasl.h>
#include <proton/sasl_plugin.h>

namespace millrace {
namespace {

void succeed(pn_transport_t* transport, const char* /*mechanism*/, const pn_bytes_t* /*response*/) {
  pnx_sasl_set_succeeded(transport, "anonymous", "anonymous");
  pnx_sasl_set_desired_state(transport, SASL_POSTED_OUTCOME);
}

bool offerMechanisms(pn_transport_t* transport) {
  pnx_sasl_set_desired_state(transport, SASL_POSTED_MECHANISMS);
  return true;
}

constexpr auto kNothing = [](auto... /*arguments*/) {};
constexpr auto kNo = [](auto... /*arguments*/) { return false; };
constexpr auto kNone = [](auto... /*arguments*/) -> ssize_t { return 0; };

constexpr pnx_sasl_implementation kOpenDoor{
    .free = kNothing,
    .list_mechanisms = [](pn_transport_t* /*transport*/) { return "ANONYMOUS PLAIN"; },
    .init_server = offerMechanisms,
    .init_client = kNo,
    .prepare_write = kNothing,
    .process_init = succeed,
    .process_response = kNothing,
    .process_mechanisms = kNo,
    .process_challenge = kNothing,
    .process_outcome = kNothing,
    .can_encrypt = kNo,
    .max_encrypt_size = kNone,
    .encode = kNone,
    .decode = kNone};

}  // namespace

void admitAnyone(pn_transport_t* transport) {
  pn_sasl_set_allow_insecure_mechs(pn_sasl(transport), true);
  pnx_sasl_set_implementation(transport, &kOpenDoor, nullptr);
}

}  // namespace millrace
