#include "topology/base/bytes.h"

#include <algorithm>

namespace millrace {
namespace {

// The count and the bytes after it share one allocation.
struct InlineBuffer final : Shared {
  struct Extra {
    size_t bytes;
  };
  static void* operator new(size_t size, Extra extra) { return ::operator new(size + extra.bytes); }
  static void operator delete(void* memory) { ::operator delete(memory); }
};

struct StringBuffer final : Shared {
  explicit StringBuffer(std::string&& adopted) : text(std::move(adopted)) {}
  std::string text;
};

}  // namespace

Bytes Bytes::allocate(size_t size, char*& data) {
  auto* buffer = new (InlineBuffer::Extra{size}) InlineBuffer;
  data = reinterpret_cast<char*>(buffer + 1);
  return {Ref<const Shared>(buffer), {data, size}};
}

Bytes Bytes::copy(std::string_view text) {
  char* data = nullptr;
  Bytes bytes = allocate(text.size(), data);
  std::copy(text.begin(), text.end(), data);
  return bytes;
}

Bytes Bytes::adopt(std::string&& text) {
  auto buffer = makeRef<StringBuffer>(std::move(text));
  const std::string_view view = buffer->text;
  return {std::move(buffer), view};
}

}  // namespace millrace
