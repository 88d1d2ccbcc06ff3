#include <millrace/selector.h>

#ifdef MISSING_SYMBOL
extern "C" int definedNowhere();
const int kUsed = definedNowhere();
#else
#include <millrace/bolt.h>

const bool kRegistered =
    (millrace::registerComponent({millrace::ComponentKind::kBolt, "Log"}), true);
#endif
