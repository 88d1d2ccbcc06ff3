#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

// ThreadSanitizer can't see ZeroMQ's lock-free queues, so it is told when bytes pass through one.
// In any other build these do nothing.
namespace millrace {

inline void noteHandedOver([[maybe_unused]] void* bytes) {
#ifdef __SANITIZE_THREAD__
  __tsan_release(bytes);
#endif
}

inline void noteTakenOver([[maybe_unused]] void* bytes) {
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(bytes);
#endif
}

}  // namespace millrace
