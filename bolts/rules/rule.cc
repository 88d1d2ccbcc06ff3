#include "bolts/rules/rule.h"

namespace millrace {

void Rule::describe(Keys& keys) {
  keys.required("Name", name, "Names the ruleset in logs, counters and dead letters.");
  filter.describe(keys);
  keys.optional("PreferredOutLink", preferredOutLink,
                "Sends the message untouched to this outlink, and does nothing else.");
  keys.optional("StringProperty", stringProperty,
                "In select, the properties that items get, `{}` being all. In action, values to "
                "set on the copy. With a positive DisplayMask, the properties to log.");
  keys.optional("DisplayMask", displayMask,
                "What to log of each message that this ruleset processes; -1 uses the node's.");
  keys.optional("Partition", partition, "Should repeat the first outlink's Partition.");
  keys.ignored({"Description"});
}

void Rule::check(const Given& given) {
  place = given.place();
  preferredPlace = given.place("PreferredOutLink");
  if (given.has("Name") && name.empty()) given.error("Name", "a ruleset needs a Name");
}

void Rule::acceptIdleSelectKeys(Keys& keys) {
  keys.ignored({"TagField", "CellID", "Capacity", "BufferSize", "WaitTime", "SleepTime",
                "MaxIdleTime", "ReceiveTime", "Mode", "Operation", "URI", "RCField", "Template",
                "TemplateFile"});
}

}  // namespace millrace
