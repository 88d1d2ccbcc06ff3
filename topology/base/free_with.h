#pragma once

namespace millrace {

// A deleter for what a C library hands out: `std::unique_ptr<CURL, FreeWith<curl_easy_cleanup>>`.
template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

}  // namespace millrace
