#include "deploy/cluster/json_view.h"

#include <rapidjson/document.h>

#include "topology/base/escape.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

const rapidjson::Value& valueOf(const std::shared_ptr<const void>& held) {
  static const rapidjson::Value kNull;
  return held ? *static_cast<const rapidjson::Value*>(held.get()) : kNull;
}

}  // namespace

template <class Value>
JsonView JsonView::part(const Value& value) const {
  JsonView view;
  if (!value.IsNull()) view.value_ = {value_, static_cast<const rapidjson::Value*>(&value)};
  return view;
}

Result<JsonView> JsonView::parse(std::string_view text) {
  const auto document = std::make_shared<rapidjson::Document>();
  if (document->Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size()).HasParseError()) {
    return Error{"its answer is not JSON: " + excerpt(trim(text), 80)};
  }
  JsonView owner;
  owner.value_ = document;
  return owner.part(*document);
}

JsonView JsonView::operator[](std::string_view key) const {
  const rapidjson::Value& value = valueOf(value_);
  if (!value.IsObject()) return {};
  const auto member =
      value.FindMember(rapidjson::Value(rapidjson::StringRef(key.data(), key.size())));
  return member == value.MemberEnd() ? JsonView() : part(member->value);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> all;
  if (!valueOf(value_).IsArray()) return all;
  for (const rapidjson::Value& item : valueOf(value_).GetArray()) all.push_back(part(item));
  return all;
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> all;
  if (!valueOf(value_).IsObject()) return all;
  for (const auto& member : valueOf(value_).GetObject()) {
    all.emplace_back(member.name.GetString(), part(member.value));
  }
  return all;
}

std::string JsonView::text() const {
  const rapidjson::Value& value = valueOf(value_);
  return value.IsString() ? std::string(value.GetString(), value.GetStringLength()) : "";
}

int64_t JsonView::number() const {
  return valueOf(value_).IsInt64() ? valueOf(value_).GetInt64() : 0;
}

bool JsonView::isTrue() const {
  return valueOf(value_).IsTrue();
}

std::string jsonText(std::string_view text) {
  std::string out = "\"";
  appendJsonEscaped(out, text);
  return out + '"';
}

}  // namespace millrace
