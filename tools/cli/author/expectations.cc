#include "tools/cli/author/expectations.h"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <sstream>

#include "topology/base/text.h"
#include "topology/config/document.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr size_t kLongestShown = 200;

std::string show(const rapidjson::Value& value) {
  if (value.IsNull()) return "none";
  rapidjson::StringBuffer text;
  rapidjson::Writer writer(text);
  value.Accept(writer);
  return excerpt(text.GetString(), kLongestShown);
}

const rapidjson::Value& memberOf(const rapidjson::Value& object, std::string_view name) {
  static const rapidjson::Value kAbsent;
  static const rapidjson::Value kEmpty(rapidjson::kObjectType);
  if (!object.IsObject()) return kAbsent;
  for (auto member = object.MemberBegin(); member != object.MemberEnd(); ++member) {
    if (sameKey(member->name.GetString(), name)) return member->value;
  }
  return sameKey(name, "properties") ? kEmpty : kAbsent;
}

void compare(const rapidjson::Value& wanted, const rapidjson::Value& got, const std::string& place,
             std::vector<std::string>& differences) {
  for (auto member = wanted.MemberBegin(); member != wanted.MemberEnd(); ++member) {
    const std::string_view name = member->name.GetString();
    const rapidjson::Value& actual = memberOf(got, name);
    if (sameKey(name, "headers") && member->value.IsObject()) {
      compare(member->value, actual, place, differences);
    } else if (!member->value.operator==(actual)) {
      differences.push_back(fmt::format("{}: {}: expected {}, got {}", place, name,
                                        show(member->value), show(actual)));
    }
  }
}

}  // namespace

Result<Expectations> Expectations::read(const std::string& path) {
  const Result<Document> document = Document::read(path);
  if (!document) return document.error();
  Expectations expectations;
  std::istringstream text{std::string(withoutBom(document->text))};
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    const std::string place = fmt::format("{}:{}", path, ++number);
    if (trim(line).empty()) continue;
    // This finds a mistyped key, which could otherwise pass for an absent one.
    if (const Result<Message> message = parseJsonLine(trim(line)); !message) {
      return Error{fmt::format("{}: {}", place, message.error().message)};
    }
    expectations.lines_.push_back({place, line});
  }
  return expectations;
}

void Expectations::check(std::string_view outputLine) {
  if (checked_++ >= lines_.size()) {
    differences_.push_back(fmt::format("output {} was not expected: {}", checked_,
                                       excerpt(trim(outputLine), kLongestShown)));
    return;
  }
  const Line& line = lines_[checked_ - 1];
  rapidjson::Document wanted;
  rapidjson::Document got;
  wanted.Parse<rapidjson::kParseFullPrecisionFlag>(line.json.c_str());
  got.Parse<rapidjson::kParseFullPrecisionFlag>(outputLine.data(), outputLine.size());
  if (wanted.IsObject()) return compare(wanted, got, line.place, differences_);
  differences_.push_back(line.place + ": " + rapidjson::GetParseError_En(wanted.GetParseError()));
}

std::vector<std::string> Expectations::differences() const {
  std::vector<std::string> all = differences_;
  for (size_t index = checked_; index < lines_.size(); ++index) {
    all.push_back(lines_[index].place + ": expected one more message, got none");
  }
  return all;
}

}  // namespace millrace
