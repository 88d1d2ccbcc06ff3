#include "topology/definition/flux/object.h"

#include <fmt/core.h>

#include "topology/base/text.h"
#include "topology/config/value_types.h"
#include "topology/definition/members.h"

namespace millrace::flux {
namespace {

struct Property {
  std::string name;
  std::optional<Setting> value;
  std::optional<Setting> reference;

  void describe(Keys& keys) {
    keys.required("name", name, "The property.");
    keys.optional("value", value, "Its value.");
    keys.optional("ref", reference, "The id of one of the components.").alias("reflist");
  }
  void check(const Given& given) const {
    if (!value == !reference) given.error("name", "needs either a value or a ref");
  }
};

struct Method {
  std::string name;
  std::vector<Setting> arguments;

  void describe(Keys& keys) {
    keys.required("name", name, "The method.");
    keys.optional("args", arguments, "Its arguments.");
  }
};

std::string withoutVerb(const std::string& method) {
  for (const std::string_view verb : {"set", "with"}) {
    if (method.starts_with(verb) && method.size() > verb.size()) return method.substr(verb.size());
  }
  return method;
}

Setting oneOrList(const std::vector<Setting>& values, const Place& place) {
  if (values.size() == 1) return values.front();
  return {.kind = Setting::Kind::kList, .children = values, .place = place};
}

// The first row whose text is part of the class's name applies.
constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
    {"JmsBolt", "use a bolt of `type: jms`, with `url` and `queue` or `topic`"},
    {"TupleProducer", "remove it to emit the whole message, or set `tupleProducer` and `fields`"},
    {"Provider", "write `url`, and `queue` or `topic`, beside the spout's className"},
    {"Kafka", "Millrace speaks AMQP 1.0 only: use `type: jms`, or a client run by `type: shell`"},
    {"HdfsBolt", "use a bolt of `type: file`"},
    {"Window", "use a bolt of `type: aggregate`"},
    {"Printer", "use a bolt of `type: log`"},
    {"Split", "use a bolt of `type: select`"},
    {"Filter", "use a bolt of `type: branch`"},
    {"Http", "use a bolt of `type: action`, with `ClassName: http`"},
    {"Spout", "use a spout of `type: jms`, `file` or `shell`"},
    {"", "run it as a program with `type: shell`"},
};

}  // namespace

Object Object::takeFrom(Setting& entry, Problems& problems) {
  Object object{textAt(entry, "className"), itemsAt(entry, "constructorArgs"), {}, entry.place};
  if (object.className.empty()) problems.error(entry.place, "\"className\" is missing");
  for (const Setting& item : itemsAt(entry, "properties")) {
    Property property;
    ValueType<Property>::read(item, property, problems);
    if (property.reference) {
      property.value = {
          .kind = Setting::Kind::kMap, .children = {*property.reference}, .place = item.place};
    }
    if (property.value) object.calls.push_back({property.name, {*property.value}, item.place});
  }
  for (const Setting& item : itemsAt(entry, "configMethods")) {
    Method method;
    ValueType<Method>::read(item, method, problems);
    object.calls.push_back({withoutVerb(method.name), method.arguments, item.place});
  }
  for (const char* key : {"className", "constructorArgs", "properties", "configMethods"}) {
    takeMember(entry, key);
  }
  return object;
}

void Object::addCallsAsKeys(Setting& map) const {
  for (const Call& call : calls) {
    Setting& member =
        map.children.emplace_back(call.arguments.empty() ? Setting::scalar({}, "true", call.place)
                                                         : oneOrList(call.arguments, call.place));
    member.key = call.name;
  }
}

Setting Object::argument() const {
  if (calls.empty() && !constructorArguments.empty()) return oneOrList(constructorArguments, place);
  Setting map{.kind = Setting::Kind::kMap, .place = place};
  if (!constructorArguments.empty())
    addMember(map, "constructorArgs", oneOrList(constructorArguments, place));
  addCallsAsKeys(map);
  return map;
}

void Object::reportMissing(Problems& problems) const {
  for (const auto& [part, advice] : kAdvice) {
    if (simpleName().find(part) == std::string::npos) continue;
    return problems.error(place,
                          fmt::format("Millrace lacks the Java class {}; {}, or register a C++ "
                                      "class under that name in a plug-in (docs/extending.md)",
                                      className, advice));
  }
}

Objects::Objects(std::vector<Setting> entries, Problems& problems) {
  for (Setting& entry : entries) {
    if (expectMap(entry, problems))
      objects_[textAt(entry, "id")] = Object::takeFrom(entry, problems);
  }
}

const Object* Objects::resolve(const Setting& reference, Problems& problems) const {
  const std::string id = textAt(reference, "ref");
  if (const auto found = objects_.find(id); found != objects_.end()) return &found->second;
  problems.error(reference.place,
                 id.empty() ? "expected a ref to one of the components"
                            : fmt::format("none of the components has the id \"{}\"", id));
  return nullptr;
}

std::vector<const Object*> Objects::usedBy(const Object& object, Problems& problems) const {
  std::vector<Setting> arguments = object.constructorArguments;
  for (const Object::Call& call : object.calls) {
    arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
  }
  std::vector<const Object*> used;
  for (const Setting& argument : arguments) {
    if (argument.find("ref") == nullptr) continue;
    if (const Object* other = resolve(argument, problems)) used.push_back(other);
  }
  return used;
}

}  // namespace millrace::flux
