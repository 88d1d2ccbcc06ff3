#pragma once

#include <memory>

#include "formats/cursor.h"
#include "formats/json/document.h"

namespace millrace {

// A compiled path in either language.
class JsonQuery {
 public:
  virtual ~JsonQuery() = default;

  // Appends the values that the path leads to, when `root` is the whole document.
  virtual Result<> find(const json::Document& document, const json::Node& root,
                        const Message& variables, std::vector<const json::Node*>& found) = 0;

  // Its keys in turn, if it has no other steps; else none.
  virtual std::vector<std::string> plainKeys() const = 0;
};

namespace json {

// Each reads to the end of the text, or fails through the cursor.
std::unique_ptr<JsonQuery> readDialectQuery(Cursor& cursor);
std::unique_ptr<JsonQuery> readStandardQuery(Cursor& cursor);

}  // namespace json
}  // namespace millrace
