#include "topology/api/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <forward_list>
#include <mutex>

namespace millrace {
namespace {

constexpr uint64_t kKb = 1 << 10;
constexpr uint64_t kMb = 1 << 20;
constexpr uint64_t kGb = 1 << 30;
// Sizes and offsets are kept in 32 bits.
constexpr uint64_t kLargestSize = 3 * kGb;
// Trees are walked by recursion.
constexpr uint64_t kGreatestDepth = 5000;

struct Row {
  const char* key;
  // What is counted; null for a size.
  const char* unit;
  uint64_t usual;
  uint64_t least;
  uint64_t greatest;
  const char* help;

  std::string show(uint64_t amount) const {
    return unit ? fmt::format("{} {}", amount, unit) : ValueType<ByteSize>::show({amount});
  }
};

// In the order of LimitKey.
constexpr Row kRows[] = {
    {"topology.max.message.bytes", nullptr, 2 * kGb, 1, kLargestSize,
     "The body of a message that a spout emits."},
    {"topology.max.file.bytes", nullptr, 256 * kMb, 1, kLargestSize,
     "A `StoreField` file that is read whole, because it can't be streamed."},
    {"topology.max.xml.depth", "levels", 1024, 1, kGreatestDepth, "Elements within each other."},
    {"topology.max.json.depth", "levels", 1024, 1, kGreatestDepth,
     "Arrays and objects within each other."},
    {"topology.max.xml.entity.bytes", nullptr, 10 * kMb, 0, kGb,
     "What a document's entities may expand to, beyond ten times its own size."},
    {"topology.max.xml.dtd.bytes", nullptr, 128 * kKb, 16 * kKb, kGb,
     "The DTD within a document, with each use of a parameter entity."},
    {"topology.max.xml.names", "names", 200'000, 1000, 1'000'000'000,
     "Different names, namespaces and ids in a document that libxml2 reads. Its time grows with "
     "their square."},
    {"topology.max.items", "items", 10'000'000, 1, 1'000'000'000,
     "Items that a select takes from a body, or from a file that is read whole."},
    {"topology.max.items.bytes", nullptr, 512 * kMb, 1, kGb,
     "The text of those items, where it is not a slice of their source."},
    {"topology.max.regex.bytes", nullptr, 32 * kMb, 64 * kKb, 2 * kGb,
     "Memory for one regex. It is a ceiling, not a reservation."},
    {"topology.max.frame.bytes", nullptr, 2 * kGb, kKb, kLargestSize,
     "One tuple, with its headers and properties, on its way to another thread or worker."},
    {"topology.max.http.request.bytes", nullptr, 64 * kKb, 4 * kKb, kGb,
     "The headers of a request to a worker, and its body."},
};
static_assert(std::size(kRows) * sizeof(ByteSize) == sizeof(Limits));

}  // namespace

std::atomic<const Limits*> Limits::enforced_;

Limits::Limits() {
  std::ranges::transform(kRows, amounts_.begin(),
                         [](const Row& row) { return ByteSize{row.usual}; });
}

const Limits& Limits::defaults() {
  static const Limits kDefaults;
  return kDefaults;
}

std::string Limits::wording(LimitKey limit) const {
  const Row& row = kRows[static_cast<size_t>(limit)];
  return fmt::format("the limit of {} ({})", row.show((*this)[limit]), row.key);
}

void Limits::describe(Keys& keys) {
  for (size_t index = 0; index < amounts_.size(); ++index) {
    const Row& row = kRows[index];
    const std::string help =
        fmt::format("{} It can be up to {}.", row.help, row.show(row.greatest));
    if (row.unit) {
      keys.optional(row.key, amounts_[index].bytes, help);
    } else {
      keys.optional(row.key, amounts_[index], help);
    }
  }
}

void Limits::check(const Given& given) const {
  for (size_t index = 0; index < amounts_.size(); ++index) {
    const Row& row = kRows[index];
    if (amounts_[index].bytes >= row.least && amounts_[index].bytes <= row.greatest) continue;
    given.error(row.key, fmt::format("must be from {} to {}",
                                     row.unit ? std::to_string(row.least) : row.show(row.least),
                                     row.show(row.greatest)));
  }
}

// Another thread may still be reading the earlier ones, so each distinct set is kept for good.
void Limits::enforce() const {
  static std::mutex mutex;
  static auto& kept = *new std::forward_list<Limits>;
  const std::scoped_lock lock(mutex);
  const auto same = std::ranges::find_if(kept, [this](const Limits& other) {
    return std::ranges::equal(amounts_, other.amounts_, {}, &ByteSize::bytes, &ByteSize::bytes);
  });
  enforced_.store(same != kept.end() ? &*same : &kept.emplace_front(*this),
                  std::memory_order_release);
}

}  // namespace millrace
