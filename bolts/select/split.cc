#include "bolts/select/split.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "formats/characters.h"
#include "formats/document_body.h"
#include "topology/base/byte_block.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// How much of the end of `text` could be the beginning of a delimiter.
size_t partOf(std::string_view delimiter, std::string_view text) {
  return std::min(text.size(), delimiter.size());
}

// Calls `visit` with each place where `byte` stands. Unlike memchr, it does not start anew each
// time.
template <class Visit>
void forEachPlaceOf(char byte, std::string_view text, Visit visit) {
  constexpr size_t kBlock = sizeof(ByteBlock);
  const ByteBlock wanted = blockOf(byte);
  const auto placesIn = [&](const char* block) -> uint64_t {
    return maskOf(blockAt(block) == wanted);
  };
  const auto visitAll = [&](const char* from, uint64_t places) {
    for (; places != 0; places &= places - 1) visit(from + std::countr_zero(places));
  };
  const char* at = text.data();
  const char* const end = at + text.size();
  for (size_t groups = text.size() / (4 * kBlock); groups > 0; --groups, at += 4 * kBlock) {
    visitAll(at, placesIn(at) | placesIn(at + kBlock) << kBlock |
                     placesIn(at + 2 * kBlock) << 2 * kBlock |
                     placesIn(at + 3 * kBlock) << 3 * kBlock);
  }
  while ((at = static_cast<const char*>(at != end ? std::memchr(at, byte, end - at) : nullptr)))
    visit(at++);
}

// Finds the items of one source, which may come in several texts.
class Cutter {
 public:
  enum class Keep { kSlices, kCopies };

  // `isKnownText` says that the source and the delimiters are all UTF-8.
  Cutter(const SplitOptions& options, bool isKnownText, Keep keep)
      : options_(options),
        start_(options.start.bytes),
        end_(options.end.bytes),
        isText_(options.textMode != 0),
        checksText_(isText_ && !isKnownText),
        keep_(keep) {}

  // Adds the complete items, and gives the end of the text, which must come again before more.
  Result<std::string_view> cut(std::string_view text, bool last, Selection& out) {
    if (isText_ && std::exchange(atBeginning_, false) && withoutBom(start_) == start_) {
      text = withoutBom(text);
    }
    out_ = &out;
    if (!stopped_) text = start_.empty() ? cutAtEnds(text, last) : cutFrames(text, last);
    const size_t trimmed =
        U8_MAX_LENGTH * (size_t{0} + std::max(options_.offHead, 0) + std::max(options_.offTail, 0));
    if (!stopped_ && !last &&
        text.size() > options_.mostItemBytes.bytes + trimmed + start_.size() + end_.size()) {
      refuseAsLong();
    }
    if (!problem_.empty()) return Error{problem_};
    return stopped_ ? std::string_view() : text;
  }

 private:
  size_t endIn(std::string_view text) const {
    return end_.size() == 1 ? text.find(end_[0]) : text.find(end_);
  }

  // Whether every item loses just its one-byte end, or nothing, and needs no other care.
  bool isPlain(std::string_view text) const {
    const bool losesAtMostEnd =
        options_.offHead <= 0 && options_.offTail <= 1 && U8_IS_SINGLE(end_[0]);
    const bool meetsNoLimit = options_.mostItems <= 0 &&
                              text.size() <= options_.mostItemBytes.bytes &&
                              out_->hasRoomFor(text.size());
    return losesAtMostEnd && meetsNoLimit && !checksText_ && keep_ == Keep::kSlices;
  }

  std::string_view cutPlainly(std::string_view text) {
    const size_t before = out_->size();
    const size_t kept = options_.offTail == 1 ? 0 : 1;
    const char* start = text.data();
    forEachPlaceOf(end_[0], text, [&](const char* end) {
      out_->addSlice({start, end + kept});
      start = end + 1;
    });
    count_ += static_cast<int64_t>(out_->size() - before);
    return text.substr(start - text.data());
  }

  std::string_view cutAtEnds(std::string_view text, bool last) {
    if (end_.size() == 1 && isPlain(text)) text = cutPlainly(text);
    for (size_t at = 0;
         !end_.empty() && !text.empty() && !stopped_ && (at = endIn(text)) != kNowhere;) {
      add(text.substr(0, at + end_.size()), options_.offTail);
      text.remove_prefix(at + end_.size());
    }
    if (last && !text.empty() && !stopped_) addUnended(text);
    return text;
  }

  std::string_view cutFrames(std::string_view text, bool last) {
    while (!stopped_) {
      const size_t start = text.find(start_);
      if (start == kNowhere) return text.substr(text.size() - partOf(start_, text));
      text.remove_prefix(start);
      const size_t found = text.find(end_.empty() ? start_ : end_, start_.size());
      size_t content = found != kNowhere ? found : text.size() - (last ? 0 : partOf(end_, text));
      // A second start begins the frame again.
      for (size_t again = 0;
           !end_.empty() &&
           (again = text.substr(0, content).find(start_, start_.size())) != kNowhere;) {
        text.remove_prefix(again);
        content -= again;
      }
      if (found == kNowhere) {
        if (last) addUnended(text);
        break;
      }
      add(text.substr(0, content + end_.size()), options_.offTail);
      text.remove_prefix(content + end_.size());
    }
    return text;
  }

  // Offtail counts on an end that this item lacks.
  void addUnended(std::string_view item) {
    int64_t offTail = options_.offTail;
    for (std::string_view absent = end_; !absent.empty(); --offTail) {
      absent.remove_prefix(isText_ ? sizeOfFirstCharacter(absent) : 1);
    }
    add(item, offTail);
  }

  void add(std::string_view item, int64_t offTail) {
    for (; offTail > 0 && !item.empty(); --offTail) {
      item.remove_suffix(isText_ && !U8_IS_SINGLE(item.back()) ? sizeOfLastCharacter(item) : 1);
    }
    for (int32_t offHead = options_.offHead; offHead > 0 && !item.empty(); --offHead) {
      item.remove_prefix(isText_ ? sizeOfFirstCharacter(item) : 1);
    }
    if (item.size() > options_.mostItemBytes.bytes) return refuseAsLong();
    if (checksText_ && !isUtf8(item)) return refuse("is not UTF-8; for bytes items set TextMode 0");
    if (keep_ == Keep::kSlices) {
      out_->addSlice(item);
    } else {
      out_->addCopy(item);
    }
    stopped_ = ++count_ == options_.mostItems || out_->isTooLarge();
  }

  void refuseAsLong() {
    refuse(fmt::format("is over the limit of {} bytes; check the delimiters, or raise MaxMsgLength",
                       options_.mostItemBytes.bytes));
  }

  void refuse(std::string_view problem) {
    problem_ = fmt::format("item {} {}", count_ + 1, problem);
    stopped_ = true;
  }

  const SplitOptions& options_;
  std::string_view start_;
  std::string_view end_;
  bool isText_;
  bool checksText_;
  Keep keep_;
  Selection* out_ = nullptr;
  int64_t count_ = 0;
  bool atBeginning_ = true;
  bool stopped_ = false;
  std::string problem_;
};

class SplitStream final : public PieceSelector {
 public:
  explicit SplitStream(SplitOptions options) : options_(std::move(options)) {}

  Result<> feed(std::string_view piece, bool last, Selection& out) override {
    pending_ += piece;
    if (!last && pending_.size() < worthCutting_) return {};
    const Result<std::string_view> rest = cutter_.cut(pending_, last, out);
    if (!rest) return rest.error();
    pending_.erase(0, pending_.size() - rest->size());
    worthCutting_ = 2 * pending_.size();
    return out.checkSize();
  }

 private:
  SplitOptions options_;
  Cutter cutter_{options_, false, Cutter::Keep::kCopies};
  std::string pending_;
  // At first a byte order mark. Then it doubles, so that a long item is not searched too often.
  size_t worthCutting_ = 3;
};

class SplitSelector final : public Selector {
 public:
  explicit SplitSelector(SplitOptions options)
      : options_(std::move(options)),
        delimitersAreText_(isUtf8(options_.start.bytes) && isUtf8(options_.end.bytes)) {}

  std::string describe() const override {
    const auto named = [](std::string_view key, const Delimiter& delimiter) {
      return delimiter.bytes.empty() ? fmt::format("no {}", key)
                                     : fmt::format("{} {}", key, spelled(delimiter));
    };
    return fmt::format("the split with {} and {}", named("SOTBytes", options_.start),
                       named("EOTBytes", options_.end));
  }

  BodyType itemType() const override {
    return options_.textMode != 0 ? BodyType::kText : BodyType::kBytes;
  }

  Result<> select(const Message& document, const Message& /*variables*/, Selection& out) override {
    if (auto holds = checkHoldsText(document, "text to split"); !holds) return holds;
    Cutter cutter(options_, delimitersAreText_ && document.type() == BodyType::kText,
                  Cutter::Keep::kSlices);
    if (const auto rest = cutter.cut(document.body(), true, out); !rest) return rest.error();
    return out.checkSize();
  }

  bool canStream() const override { return true; }
  Result<std::unique_ptr<PieceSelector>> stream(const Message& /*variables*/) override {
    return std::unique_ptr<PieceSelector>(std::make_unique<SplitStream>(options_));
  }

 private:
  SplitOptions options_;
  bool delimitersAreText_;
};

}  // namespace

void SplitOptions::describe(Keys& keys) {
  keys.optional("SOTBytes", start, "Split: the bytes that start an item, such as `0x02`.");
  keys.optional("EOTBytes", end, "Split: the bytes that end an item, such as `0x0a`.");
  keys.optional("Offhead", offHead, "Split: how many characters to trim from an item's start.");
  keys.optional("Offtail", offTail, "Split: how many characters to trim from an item's end.");
  keys.optional("TextMode", textMode, "Split: 0 makes bytes items, and trims bytes.");
  keys.optional("MaxNumberMessage", mostItems, "Split: stops after this many items, if positive.");
  keys.optional(
      "MaxMsgLength", mostItemBytes,
      "A longer split item fails the message. A file with a longer XML record is not streamed.");
}

std::unique_ptr<Selector> makeSplitSelector(const SplitOptions& options) {
  return std::make_unique<SplitSelector>(options);
}

}  // namespace millrace
