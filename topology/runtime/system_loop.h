#pragma once

#include "topology/api/event_loop.h"

struct event_base;

namespace millrace {

// For libevent's own services, such as HTTP. `loop` must have come from `makeEventLoop`.
event_base* libeventBaseOf(EventLoop& loop);

}  // namespace millrace
