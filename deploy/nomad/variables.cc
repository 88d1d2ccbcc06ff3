#include "deploy/nomad/variables.h"

#include <fmt/core.h>

#include <thread>

#include "deploy/cluster/stored_form.h"

namespace millrace::nomad {
namespace {

constexpr size_t kLargestVariable = size_t{64} << 10;
// With its key it must fit in a variable, and base64 can be cut only at a multiple of 4.
constexpr size_t kLargestPiece = kLargestVariable - 8;

struct Items {
  // The body that writes the first variable.
  std::string first;
  // What the other two hold of the annex. Empty if there is none.
  std::array<std::string, 2> pieces;
};

std::string bodyOf(const Stored& stored, std::string_view annex) {
  return fmt::format(R"({{"Items": {{"record": "{}", "secrets": "{}"{}}}}})",
                     toBase64(gzipped(stored.record)), toBase64(stored.secrets.SerializeAsString()),
                     annex.empty() ? "" : fmt::format(R"(, "annex": "{}")", annex));
}

// The other two are filled first, since the record in the first may grow.
Items itemsOf(Stored stored) {
  if (std::string whole = bodyOf(stored, ""); whole.size() <= kLargestVariable) {
    return {std::move(whole)};
  }
  const std::string annex = toBase64(detachFiles(stored));
  const size_t piece = std::min(kLargestPiece, (annex.size() - 4) / 8 * 4);
  const size_t rest = annex.size() - 2 * piece;
  return {bodyOf(stored, annex.substr(0, rest)),
          {annex.substr(rest, piece), annex.substr(rest + piece)}};
}

bool holdsRecord(const JsonView& variable) {
  return variable["Items"]["record"] && variable["Items"]["secrets"];
}

JsonView annexIn(const JsonView& variable) {
  return variable["Items"]["annex"];
}

}  // namespace

Result<std::optional<Stored>> Variables::readOnce() const {
  const Result<JsonView> first = get(0);
  if (!first) return first.error();
  if (!holdsRecord(*first)) return std::optional<Stored>();
  std::string annex = annexIn(*first).text();
  for (size_t index = 1; annexIn(*first) && index < paths_.size(); ++index) {
    const Result<JsonView> other = get(index);
    if (!other) return other.error();
    annex += annexIn(*other).text();
  }
  const JsonView items = (*first)["Items"];
  Result<Stored> stored = parseStored(fromBase64(items["record"].text()),
                                      fromBase64(items["secrets"].text()), fromBase64(annex));
  if (!stored) return Error{paths_[0] + " " + stored.error().message};
  stored->version = std::to_string((*first)["ModifyIndex"].number());
  return std::optional(*std::move(stored));
}

// Someone may be between the writes of the variables.
Result<std::optional<Stored>> Variables::read() const {
  for (int triesLeft = 10;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    Result<std::optional<Stored>> stored = readOnce();
    if (!stored || !*stored || (*stored)->secrets.revision() != 0 || --triesLeft == 0)
      return stored;
  }
}

// Only the winner of the first variable goes on to the others.
Result<bool> Variables::write(const Stored& stored) const {
  const Items items = itemsOf(stored);
  const Result<bool> hadAnnex = haveAnnex();
  if (!hadAnnex) return hadAnnex.error();
  Result<bool> won = api_.putUnlessChanged(
      fmt::format("var/{}?cas={}", paths_[0], stored.version.empty() ? "0" : stored.version),
      items.first);
  if (!won || !*won) return won;
  if (items.pieces[0].empty()) {
    const Result<> removed = *hadAnnex ? removeAnnex() : Result<>();
    return removed ? won : removed.error();
  }
  for (size_t index = 1; index < paths_.size(); ++index) {
    const Result<JsonView> written =
        api_.put("var/" + paths_[index],
                 fmt::format(R"({{"Items": {{"annex": "{}"}}}})", items.pieces[index - 1]));
    if (!written) return written.error();
  }
  return true;
}

Result<> Variables::removeAnnex() const {
  for (size_t index = 1; index < paths_.size(); ++index) {
    const Result<JsonView> variable = get(index);
    if (!variable) return variable.error();
    if (!annexIn(*variable)) continue;
    if (Result<> removed = api_.remove("var/" + paths_[index]); !removed) return removed;
  }
  return {};
}

Result<> Variables::remove() const {
  const Result<bool> annexed = haveAnnex();
  if (!annexed) return annexed.error();
  const Result<> removed = *annexed ? removeAnnex() : Result<>();
  return removed ? api_.remove("var/" + paths_[0]) : removed;
}

Result<bool> Variables::areTaken(const Stored& stored) const {
  const size_t needed = itemsOf(stored).pieces[0].empty() ? 1 : paths_.size();
  for (size_t index = 0; index < needed; ++index) {
    const Result<JsonView> variable = get(index);
    if (!variable) return variable.error();
    if (*variable && !holdsRecord(*variable) && !annexIn(*variable)) return true;
  }
  return false;
}

Result<bool> Variables::haveAnnex() const {
  const Result<JsonView> first = get(0);
  if (!first) return first.error();
  return static_cast<bool>(annexIn(*first));
}

std::string Variables::objectionTo(const Stored& stored) {
  const auto [first, pieces] = itemsOf(stored);
  if (pieces[0].empty()) return {};
  const auto decoded = [](size_t base64) { return base64 / 4 * 3; };
  const size_t others = pieces[0].size() + pieces[1].size();
  return objectionToSize(decoded(first.size() + others), decoded(kLargestVariable + others),
                         "Nomad");
}

}  // namespace millrace::nomad
