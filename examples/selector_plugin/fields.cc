#include <millrace/selector.h>

namespace {

using namespace millrace;

// Selects the fields of a line, where a separator within double quotes does not count.
class Fields final : public SelectorPlugin {
 public:
  explicit Fields(char separator) : separator_(separator) {}

  Result<std::vector<std::string>> select(std::string_view text) override {
    std::vector<std::string> fields(1);
    bool quoted = false;
    for (const char letter : text) {
      if (letter == '"') quoted = !quoted;
      if (letter == separator_ && !quoted) {
        fields.emplace_back();
      } else {
        fields.back() += letter;
      }
    }
    if (quoted) return Error{"a quote is not closed"};
    return fields;
  }

 private:
  char separator_;
};

Result<std::unique_ptr<SelectorPlugin>> makeFields(const Setting& argument) {
  if (argument.text.size() != 1) return Error{"give the separator, as one character"};
  return std::unique_ptr<SelectorPlugin>(std::make_unique<Fields>(argument.text[0]));
}

const SelectorRegistration kFields("com.example.Fields", makeFields);

}  // namespace
