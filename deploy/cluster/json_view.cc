#include "deploy/cluster/json_view.h"

#include <algorithm>

#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/config/syntaxes.h"

namespace millrace {

JsonView JsonView::part(const Setting& value) const {
  JsonView view;
  if (value.kind != Setting::Kind::kNull) view.value_ = {value_, &value};
  return view;
}

Result<JsonView> JsonView::parse(std::string_view text) {
  Problems problems;
  std::optional<Setting> root = parseJsonSettings({nullptr, std::string(text)}, problems);
  if (!root) return Error{"its answer is not JSON: " + excerpt(trim(text), 80)};
  JsonView owner;
  owner.value_ = std::make_shared<Setting>(*std::move(root));
  return owner.part(*owner.value_);
}

JsonView JsonView::operator[](std::string_view key) const {
  if (!value_) return {};
  const auto member = std::ranges::find(value_->children, key, &Setting::key);
  return member == value_->children.end() ? JsonView() : part(*member);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> all;
  if (!value_ || !value_->isList()) return all;
  for (const Setting& item : value_->children) all.push_back(part(item));
  return all;
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> all;
  if (!value_ || !value_->isMap()) return all;
  for (const Setting& member : value_->children) all.emplace_back(member.key, part(member));
  return all;
}

std::string JsonView::text() const {
  return value_ ? value_->text : std::string();
}

int64_t JsonView::number() const {
  return parseNumber<int64_t>(text()).value_or(0);
}

bool JsonView::isTrue() const {
  return text() == "true";
}

std::string jsonText(std::string_view text) {
  std::string out = "\"";
  appendJsonEscaped(out, text);
  return out + '"';
}

}  // namespace millrace
