#pragma once

#include <proton/codec.h>
#include <proton/condition.h>

#include <initializer_list>
#include <string>

#include "topology/amqp/fault.h"

// The few values that Proton takes and gives as pn_data_t, to and from their encoded form.
namespace millrace::amqp {

std::string encodedFrom(pn_data_t* data);
void putEncoded(pn_data_t* data, std::string_view encoded);

void putSymbols(pn_data_t* data, std::initializer_list<std::string_view> symbols);
// Whether it is that symbol, or an array that holds it.
bool hasSymbol(pn_data_t* data, std::string_view symbol);

// `otherwise` is the text for a condition that is not set.
Fault faultOf(pn_condition_t* condition, std::string_view otherwise);

}  // namespace millrace::amqp
