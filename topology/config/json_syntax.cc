#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/config/syntaxes.h"

namespace millrace {
namespace {

// JSON is nearly YAML, but yaml-cpp refuses its surrogate pairs and some of its tabs.
class JsonSettings : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonSettings> {
 public:
  explicit JsonSettings(const Document& document)
      : document_(document),
        text_(withoutBom(document.text)),
        stream_(text_.data(), text_.size()) {}

  std::optional<Setting> parse(Problems& problems) {
    constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag |
                                rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream_, *this);
    if (result) return std::move(root_);
    problems.error(here(),
                   open_.size() > kDeepestSetting
                       ? fmt::format("nested more than {} deep", kDeepestSetting)
                       : fmt::format("not valid JSON: {}", GetParseError_En(result.Code())));
    return std::nullopt;
  }

  bool Null() { return add(Setting::Kind::kNull, "null"); }
  bool Bool(bool value) { return add(Setting::Kind::kScalar, value ? "true" : "false"); }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return add(Setting::Kind::kScalar, {text, size});
  }
  bool Key(const char* text, size_t size, bool /*copy*/) {
    open_.back()->children.push_back({.key = {text, size}, .place = here()});
    return true;
  }
  bool StartObject() { return add(Setting::Kind::kMap, {}); }
  bool StartArray() { return add(Setting::Kind::kList, {}); }
  bool EndObject(size_t members) { return EndArray(members); }
  bool EndArray(size_t /*items*/) {
    open_.pop_back();
    return true;
  }

 private:
  Place here() {
    const std::string_view passed = text_.substr(counted_, stream_.Tell() - counted_);
    line_ += static_cast<int>(std::ranges::count(passed, '\n'));
    counted_ += passed.size();
    return {document_.file, line_};
  }

  bool add(Setting::Kind kind, std::string_view text) {
    if (open_.empty()) {
      root_.place = here();
    } else if (open_.back()->isList()) {
      open_.back()->children.push_back({.place = here()});
    }
    Setting& setting = open_.empty() ? root_ : open_.back()->children.back();
    setting.kind = kind;
    setting.text = text;
    if (setting.isList() || setting.isMap()) open_.push_back(&setting);
    return open_.size() <= kDeepestSetting;
  }

  const Document& document_;
  std::string_view text_;
  rapidjson::MemoryStream stream_;
  Setting root_;
  std::vector<Setting*> open_;
  size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

std::optional<Setting> parseJsonSettings(const Document& document, Problems& problems) {
  return JsonSettings(document).parse(problems);
}

}  // namespace millrace
