#pragma once

#include <functional>
#include <memory>

#include "topology/config/value_types.h"

// Classes of a user's that a definition names, each with an argument: groupings, JmsProviders,
// JmsTupleProducers and topologies in code. Their base class has a `kKindName`.
namespace millrace {

using ClassFactory = std::function<std::shared_ptr<void>(const Setting& argument, Problems&)>;

void registerClass(std::string_view kind, const std::string& name, ClassFactory make);
std::vector<std::string> classNames(std::string_view kind);
std::shared_ptr<void> makeClassOfKind(std::string_view kind, const std::string& name,
                                      const Place& place, Setting argument, Problems& problems);

// Null, with the cause reported at `place`, if the name is unknown or the argument is refused.
template <class Base>
std::shared_ptr<Base> makeClass(const std::string& name, const Place& place,
                                const Setting& argument, Problems& problems) {
  return std::static_pointer_cast<Base>(
      makeClassOfKind(Base::kKindName, name, place, argument, problems));
}

// A T with a constructor from `const Setting&` gets the argument there, and throws to refuse it.
// One with `describe(Keys&)` takes a map of those keys. Any other takes no argument.
template <class Base, std::derived_from<Base> T>
struct ClassRegistration {
  explicit ClassRegistration(const std::string& name) {
    registerClass(Base::kKindName, name, make);
  }

 private:
  static std::shared_ptr<Base> make(const Setting& argument, Problems& problems) {
    if constexpr (std::constructible_from<T, const Setting&>) {
      return std::make_shared<T>(argument);
    } else {
      auto made = std::make_shared<T>();
      if constexpr (ConfigSection<T>) {
        ValueType<T>::read(argument, *made, problems);
      } else if (!argument.isMap() || !argument.children.empty()) {
        problems.error(argument.place, "the class takes no argument; remove this");
      }
      return made;
    }
  }
};

}  // namespace millrace
