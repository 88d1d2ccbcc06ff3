#include "topology/amqp/proton_data.h"

#include "topology/base/text.h"

namespace millrace::amqp {

std::string encodedFrom(pn_data_t* data) {
  if (!data || pn_data_size(data) == 0) return {};
  std::string encoded(std::max<ssize_t>(pn_data_encoded_size(data), 0), '\0');
  encoded.resize(std::max<ssize_t>(pn_data_encode(data, encoded.data(), encoded.size()), 0));
  return encoded;
}

void putEncoded(pn_data_t* data, std::string_view encoded) {
  pn_data_clear(data);
  pn_data_decode(data, encoded.data(), encoded.size());
}

void putSymbols(pn_data_t* data, std::initializer_list<std::string_view> symbols) {
  pn_data_put_array(data, false, PN_SYMBOL);
  pn_data_enter(data);
  for (const std::string_view symbol : symbols) {
    if (!symbol.empty()) pn_data_put_symbol(data, pn_bytes(symbol.size(), symbol.data()));
  }
  pn_data_exit(data);
}

bool hasSymbol(pn_data_t* data, std::string_view symbol) {
  pn_data_rewind(data);
  while (pn_data_next(data)) {
    if (pn_data_type(data) == PN_ARRAY) pn_data_enter(data);
    const pn_bytes_t found = pn_data_get_symbol(data);
    if (std::string_view(found.start, found.size) == symbol) return true;
  }
  return false;
}

Fault faultOf(pn_condition_t* condition, std::string_view otherwise) {
  const char* name = pn_condition_get_name(condition);
  if (!name) return {.text = std::string(otherwise)};
  const char* description = pn_condition_get_description(condition);
  return {name, description && *description ? excerpt(description, 300) : name};
}

}  // namespace millrace::amqp
