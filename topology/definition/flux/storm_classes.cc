#include "topology/definition/flux/storm_classes.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/api/classes.h"
#include "topology/base/text.h"
#include "topology/definition/members.h"

namespace millrace::flux {
namespace {

bool isRegistered(std::string_view kind, const Object& object) {
  return std::ranges::count(classNames(kind), object.className) > 0;
}

bool isCall(const Object::Call& call, std::string_view name, size_t arguments) {
  return sameKey(call.name, name) && call.arguments.size() == arguments;
}

void reportCall(const Object& object, const Object::Call& call, std::string_view known,
                Problems& problems) {
  problems.error(
      call.place,
      fmt::format("{} has no such property or method, or not with these arguments; it has {}",
                  object.simpleName(), known));
}

// The keys that a connection factory or a destination stands for, in its constructor's order.
std::vector<std::string> keysOfJmsObject(const Object& object) {
  const std::string name = object.simpleName();
  if (name.ends_with("Queue")) return {"queue"};
  if (name.ends_with("Topic")) return {"topic"};
  if (!name.ends_with("ConnectionFactory")) return {};
  if (object.constructorArguments.size() == 3) return {"user", "password", "url"};
  return {"url"};
}

// False if the object says anything that these keys can't.
bool addJmsObject(const Object& object, Setting& keys) {
  const std::vector<std::string> names = keysOfJmsObject(object);
  if (names.empty() || object.constructorArguments.size() > names.size()) return false;
  for (size_t index = 0; index < object.constructorArguments.size(); ++index) {
    addMember(keys, names[index], object.constructorArguments[index]);
  }
  for (const Object::Call& call : object.calls) {
    const bool isUrl = isCall(call, "remoteURI", 1) || isCall(call, "brokerURL", 1);
    if (!isUrl && !isCall(call, "username", 1) && !isCall(call, "password", 1)) return false;
    addMember(keys, isUrl ? "url" : call.name, call.arguments.front());
  }
  return true;
}

// A provider is always the user's own class, and usually only holds a factory and a destination.
void addProvider(const Object& provider, const Objects& objects, Setting& entry,
                 Problems& problems) {
  if (entry.find("url") != nullptr) return;
  if (isRegistered("JmsProvider", provider)) {
    addMember(entry, "jmsProvider", Setting::scalar({}, provider.className, provider.place));
    return addMember(entry, "jmsProviderArgument", provider.argument());
  }
  Setting keys{.kind = Setting::Kind::kMap};
  const std::vector<const Object*> parts = objects.usedBy(provider, problems);
  const bool understood =
      parts.size() == 2 &&
      parts.size() == provider.constructorArguments.size() + provider.calls.size() &&
      std::ranges::all_of(parts, [&](const Object* part) { return addJmsObject(*part, keys); });
  if (!understood || keys.find("url") == nullptr) return provider.reportMissing(problems);
  problems.warn(provider.place,
                fmt::format("{} is taken to give just the connection factory and the "
                            "destination that it is given",
                            provider.className));
  for (const Setting& member : keys.children) addMember(entry, member.key, member);
}

void addProducer(const Object& producer, Setting& entry, Problems& problems) {
  if (entry.find("tupleProducer") != nullptr) return;
  if (!isRegistered("JmsTupleProducer", producer)) return producer.reportMissing(problems);
  addMember(entry, "tupleProducer", Setting::scalar({}, producer.className, producer.place));
  addMember(entry, "tupleProducerArgument", producer.argument());
}

// From the number that javax.jms.Session gives it.
Setting namedMode(Setting mode) {
  const std::map<std::string, std::string> names{{"0", "SESSION_TRANSACTED"},
                                                 {"1", "AUTO_ACKNOWLEDGE"},
                                                 {"2", "CLIENT_ACKNOWLEDGE"},
                                                 {"3", "DUPS_OK_ACKNOWLEDGE"}};
  if (names.contains(mode.text)) mode.text = names.at(mode.text);
  return mode;
}

}  // namespace

void addJmsSpoutKeys(const Object& object, const Objects& objects, Setting& entry,
                     Problems& problems) {
  // Whichever order they come in: a vendor's number for the mode goes with individual acks.
  for (const Object::Call& call : object.calls) {
    if (isCall(call, "individualAcks", 0))
      addMember(entry, "acknowledge", Setting::scalar({}, "individual", call.place));
  }
  for (const Object::Call& call : object.calls) {
    if (isCall(call, "jmsProvider", 1)) {
      if (const Object* provider = objects.resolve(call.arguments[0], problems))
        addProvider(*provider, objects, entry, problems);
    } else if (isCall(call, "jmsTupleProducer", 1)) {
      if (const Object* producer = objects.resolve(call.arguments[0], problems))
        addProducer(*producer, entry, problems);
    } else if (isCall(call, "jmsAcknowledgeMode", 1)) {
      addMember(entry, "acknowledge", namedMode(call.arguments[0]));
    } else if (isCall(call, "distributed", 1)) {
      addMember(entry, "distributed", call.arguments[0]);
    } else if (!isCall(call, "individualAcks", 0)) {
      reportCall(
          object, call,
          "jmsProvider, jmsTupleProducer, jmsAcknowledgeMode, distributed and setIndividualAcks",
          problems);
    }
  }
}

void addShellKeys(const Object& object, Setting& entry, Problems& problems) {
  const std::vector<Setting>& arguments = object.constructorArguments;
  if (arguments.empty() || arguments.size() > 2) {
    return problems.error(
        object.place,
        "its constructorArgs are the command as a list, and then a list of its output fields");
  }
  addMember(entry, "command", arguments[0]);
  for (const Object::Call& call : object.calls) {
    if (isCall(call, "defaultStream", 1)) {
      addMember(entry, "outputFields", call.arguments[0]);
    } else if (isCall(call, "namedStream", 2) && call.arguments[0].text == "default") {
      addMember(entry, "outputFields", call.arguments[1]);
    } else if (isCall(call, "namedStream", 2)) {
      Setting& streams = ensureMember(entry, "outputStreams", Setting::Kind::kMap);
      streams.children.emplace_back(call.arguments[1]).key = call.arguments[0].text;
    } else if (isCall(call, "addComponentConfig", 2)) {
      addMember(ensureMember(entry, "conf", Setting::Kind::kMap), call.arguments[0].text,
                call.arguments[1]);
    } else {
      reportCall(object, call, "setDefaultStream, setNamedStream and addComponentConfig", problems);
    }
  }
  if (arguments.size() == 2) addMember(entry, "outputFields", arguments[1]);
}

}  // namespace millrace::flux
