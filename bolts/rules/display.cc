#include "bolts/rules/display.h"

#include "topology/base/escape.h"
#include "topology/base/log.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

constexpr int kBody = 1;
constexpr int kSize = 4;
constexpr int kAllProperties = 64;
constexpr size_t kLongestValue = 4096;

constexpr std::pair<int, std::string_view> kHeaderBits[] = {
    {2, "JMSDate"},           {8, "JMSDestination"},       {16, "JMSMessageID"},
    {32, "JMSCorrelationID"}, {128, "JMSExpiration"},      {256, "JMSPriority"},
    {512, "JMSDeliveryMode"}, {1024, "JMSXDeliveryCount"}, {2048, "JMSTimestamp"},
    {4096, "JMSType"},        {8192, "JMSReplyTo"},        {16384, "JMSFamily"},
    {32768, "JMSAge"}};

void appendPair(std::string& line, std::string_view name, std::string_view value) {
  line += ' ';
  appendJsonEscaped(line, name);
  line += "=\"";
  appendJsonEscaped(line, excerpt(value, kLongestValue));
  line += '"';
}

}  // namespace

void ValueType<StringProperty>::read(const Setting& setting, StringProperty& value,
                                     Problems& problems) {
  value = {.given = setting.kind != Setting::Kind::kNull};
  // QBroker reads any list as "all"; in a topology file it is the natural way to give names.
  if (setting.isList() && setting.place.file && setting.place.file->imported) return;
  for (const Setting& member : setting.children) {
    if (member.kind != Setting::Kind::kNull && !expectScalar(member, problems)) continue;
    const Bytes text = member.isScalar() && setting.isMap() ? Bytes::copy(member.text) : Bytes();
    value.items.push_back({Field(setting.isList() ? member.text : member.key), text});
  }
}

Display::Display(int mask, const StringProperty& properties) : mask_(mask) {
  if (mask <= 0) return;
  for (const auto& [bit, header] : kHeaderBits) {
    if ((mask & bit) != 0) fields_.emplace_back(header);
  }
  if ((mask & kAllProperties) != 0) return;
  for (const StringProperty::Item& item : properties.items) fields_.push_back(item.field);
}

void Display::log(std::string_view heading, const Message& message) const {
  std::string line(heading);
  std::string scratch;
  for (const Field& field : fields_) {
    if (const auto value = field.text(message, scratch)) appendPair(line, field.name(), *value);
  }
  if ((mask_ & kAllProperties) != 0) {
    for (const Entry& entry : message.properties()) {
      appendPair(line, entry.name, entry.value.text(scratch));
    }
  }
  if ((mask_ & kSize) != 0) line += " size=" + std::to_string(message.body().size());
  if ((mask_ & kBody) != 0) appendPair(line, "body", bodyText(message, scratch));
  log::info(line);
}

}  // namespace millrace
