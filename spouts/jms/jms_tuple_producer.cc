#include "spouts/jms/jms_tuple_producer.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/json/json_path.h"
#include "formats/xml/xpath.h"
#include "topology/base/text.h"

namespace millrace {

using Kind = ProducerSettings::Kind;

namespace {

Kind kindOf(const std::string& name, const Given& given) {
  const Choices<Kind> builtIn{{"message", Kind::kMessage},
                              {"json", Kind::kJson},
                              {"xml", Kind::kXml},
                              {"mq_header", Kind::kMqHeader}};
  std::vector<std::string> names = classNames(JmsTupleProducer::kKindName);
  if (std::ranges::count(names, name) > 0) return Kind::kRegistered;
  for (const auto& [known, kind] : builtIn) {
    if (sameKey(known, name)) return kind;
    names.push_back(known);
  }
  given.error("tupleProducer", fmt::format("\"{}\" is neither built in nor in a plug-in; {}", name,
                                           suggestion(name, names)));
  return Kind::kMessage;
}

// Sets a field from each of some paths into the body.
template <class Path>
class FieldsProducer final : public JmsTupleProducer {
 public:
  template <class Compile>
  FieldsProducer(const NamedValues<Setting>& fields, Compile compile, Problems& problems) {
    for (const auto& [name, setting] : fields) {
      if (!expectScalar(setting, problems)) continue;
      const Field field(name);
      Result<Path> path = compile(setting.text);
      if (const Result<> settable = field.checkSettable(); !settable) {
        problems.error(setting.place, settable.error().message);
      } else if (!path) {
        problems.error(setting.place, path.error().message);
      } else {
        fields_.emplace_back(field, *std::move(path));
      }
    }
  }

  Result<Message> toTuple(Message received) override {
    for (const auto& [field, path] : fields_) {
      if (const Result<> set = fill(field, path, received); !set) {
        return Error{fmt::format("the field {}: {}", field.name().view(), set.error().message)};
      }
    }
    return received;
  }

  std::vector<std::string> declareOutputFields() const override {
    std::vector<std::string> names;
    names.reserve(fields_.size());
    for (const auto& [field, path] : fields_) names.push_back(field.name().str());
    return names;
  }

 private:
  Result<> fill(const Field& field, const Path& path, Message& message) {
    const auto value = path.value(message, message, scratch_);
    if (!value) return value.error();
    if (*value) return field.set(message, Value::string(**value));
    // A property of the sender's must not pass for what the body says.
    if (message.property(field.name())) {
      std::erase_if(message.editProperties(),
                    [&](const Entry& entry) { return entry.name == field.name(); });
    }
    return {};
  }

  std::vector<std::pair<Field, Path>> fields_;
  std::string scratch_;
};

class HeaderDocumentProducer final : public JmsTupleProducer {
 public:
  explicit HeaderDocumentProducer(MqHeaderProducer producer) : producer_(std::move(producer)) {}

  Result<Message> toTuple(Message received) override {
    return producer_.produce(std::move(received));
  }
  std::vector<std::string> declareOutputFields() const override { return {producer_.into()}; }

 private:
  MqHeaderProducer producer_;
};

}  // namespace

void ProducerSettings::describe(Keys& keys) {
  keys.optional(
          "tupleProducer", name,
          "What is emitted: the `message` as it is; with `fields` read from its `json` or `xml` "
          "body; with its `mq_header` document; or what a plug-in's class makes of it.")
      .alias("jmsTupleProducer");
  keys.optional("tupleProducerArgument", argument, "What that class is made from.");
  keys.optional("fields", fields, "Properties to set, each with its JSONPath or XPath.");
  keys.optional("namespaces", namespaces, "Prefixes for those XPaths, each with its URI.");
  keys.optional("mqHeader", mqHeader, "Options of `tupleProducer: mq_header`.");
}

std::shared_ptr<JmsTupleProducer> ProducerSettings::make(const Given& given) const {
  const Kind kind = kindOf(name, given);
  const bool readsFields = kind == Kind::kJson || kind == Kind::kXml;
  const auto allowOnly = [&](std::string_view key, bool allowed, std::string_view producer) {
    if (given.has(key) && !allowed)
      given.error(key, fmt::format("needs `tupleProducer: {}`", producer));
  };
  allowOnly("tupleProducerArgument", kind == Kind::kRegistered, "CLASS");
  allowOnly("fields", readsFields, "json` or `xml");
  allowOnly("namespaces", kind == Kind::kXml, "xml");
  allowOnly("mqHeader", kind == Kind::kMqHeader, "mq_header");
  if (readsFields && fields.empty()) {
    given.error("tupleProducer", "needs `fields`, a map from each name to its path");
  }
  const auto compileXPath = [&](std::string_view text) {
    return XPath::compile(text, {.namespaces = namespaces});
  };
  switch (kind) {
    case Kind::kJson:
      return std::make_shared<FieldsProducer<JsonPath>>(fields, JsonPath::parse, given.problems());
    case Kind::kXml:
      return std::make_shared<FieldsProducer<XPath>>(fields, compileXPath, given.problems());
    case Kind::kMqHeader: return std::make_shared<HeaderDocumentProducer>(mqHeader);
    case Kind::kRegistered:
      return makeClass<JmsTupleProducer>(name, given.place("tupleProducer"), argument,
                                         given.problems());
    default: return nullptr;
  }
}

}  // namespace millrace
