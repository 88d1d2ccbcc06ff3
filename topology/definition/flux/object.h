#pragma once

#include <map>

#include "topology/config/problems.h"

namespace millrace::flux {

// A Java object as Flux describes it.
struct Object {
  // A property, or a call of a config method.
  struct Call {
    // Without its `set` or `with`.
    std::string name;
    std::vector<Setting> arguments;
    Place place;
  };

  std::string className;
  std::vector<Setting> constructorArguments;
  std::vector<Call> calls;
  Place place;

  // Takes Flux's keys out of the entry.
  static Object takeFrom(Setting& entry, Problems& problems);

  // The class's name without its package.
  std::string simpleName() const { return className.substr(className.rfind('.') + 1); }
  // Adds a key for each call, as a C++ class would declare them.
  void addCallsAsKeys(Setting& map) const;
  // What a C++ class is made from: the constructor's argument or their list, else those keys.
  Setting argument() const;
  // Says that Millrace lacks the class, and what to use instead.
  void reportMissing(Problems& problems) const;
};

// The objects under `components`, by their ids.
class Objects {
 public:
  Objects(std::vector<Setting> entries, Problems& problems);

  // What `{ref: id}` points at. Null, and reported, if it is nothing.
  const Object* resolve(const Setting& reference, Problems& problems) const;
  // The objects that its arguments point at.
  std::vector<const Object*> usedBy(const Object& object, Problems& problems) const;

 private:
  std::map<std::string, Object> objects_;
};

}  // namespace millrace::flux
