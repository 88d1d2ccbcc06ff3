#include <fmt/core.h>

#include "bolts/rules/rule_node.h"
#include "bolts/select/select_rule.h"
#include "bolts/select/stored_file.h"
#include "topology/api/registry.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// QBroker's SelectNode. It works on one message at a time, and takes no other while that one waits
// for its file or for room downstream. Under XAMode any number may wait for their items' delivery.
class SelectBolt final : public RulesetBolt<SelectRule> {
 public:
  void describe(Keys& keys) override {
    RulesetBolt::describe(keys);
    keys.optional("XAMode", xaMode_,
                  "If positive, an original goes to bypass only once its items are delivered.");
  }

  void open(Collector& collector) override {
    RulesetBolt::open(collector);
    collector_ = &collector;
    explaining_ = collector.explaining();
    done_ = node().done();
  }

  bool resume(Collector& /*collector*/) override { return emitHeld(); }

 private:
  // How many items a message gave; nothing if it failed, which has then been reported.
  using Count = std::optional<uint32_t>;

  void apply(SelectRule& rule, const Tuple& input, Collector& collector) override {
    // An exception may have left the last message half done.
    if (rule_) forget();
    rule_ = &rule;
    const Result<> started = rule.storeField ? findFile(input.message()) : select(input.message());
    if (!started) {
      fail(input, started.error().message);
      return collector.ack(input);
    }
    // Where nothing takes the original, waiting would change nothing.
    waits_ = rule.xaMode.value_or(xaMode_) > 0 && node().isBypassWired() && (file_ || count_ > 0);
    if (!file_ && !waits_ && emit(input)) {
      finish(input);
      return collector.ack(input);
    }
    held_ = waits_ ? collector.openSubTree(input, whenDelivered()) : collector.hold(input);
    if (file_) return readFile();
    if (!emitHeld()) collector.suspend();
  }

  Result<> select(const Message& message) {
    if (rule_->document.isBody()) return selectFrom(message, message);
    const Result<Message> document = rule_->document.extract(message);
    if (!document) return document.error();
    return selectFrom(*document, message);
  }

  Result<> selectFrom(const Message& document, const Message& original) {
    if (auto done = rule_->selector->select(document, original, items_); !done) return done;
    items_.share(document.body());
    return begin(original, static_cast<uint32_t>(items_.size()));
  }

  Result<> begin(const Message& original, uint32_t count) {
    if (auto made = rule_->inheritance.bequeath(original, count, item_); !made) return made;
    count_ = count;
    if (explaining_) {
      collector_->explain(fmt::format("{} selected {} item{}", rule_->selector->describe(), count,
                                      count == 1 ? "" : "s"));
    }
    return {};
  }

  // Emits `items_`, or as many as there is room for. True once none is left.
  bool emit(const Tuple& anchor) {
    const BodyType type = rule_->selector->itemType();
    for (const size_t size = items_.size(); next_ < size;) {
      items_.fill(item_, next_++, type);
      const uint32_t ordinal = emitted_++;
      if (rule_->display) logItem();
      const bool isLast = emitted_ == count_;
      collector_->emitItem(done_, item_, anchor, ordinal, isLast);
      if (!isLast && collector_->shouldYield()) return false;
    }
    return true;
  }

  [[gnu::noinline]] void logItem() {
    rule_->display.log(fmt::format("{} item {}", node().heading(*rule_), emitted_), item_);
  }

  // False if it must be resumed.
  bool emitHeld() {
    if (!emit(*held_)) return false;
    if (emitted_ < count_) {
      readFile();
    } else {
      finish(*held_);
      held_.ack();
    }
    return true;
  }

  void finish(const Tuple& anchor) {
    if (fileCount_) *fileCount_ = count_;
    if (!waits_) passOn(*rule_, anchor, count_);
    forget();
  }

  void fail(const Tuple& anchor, std::string reason) {
    if (file_) reason = fmt::format("the file {}: {}", printable(file_->path()), reason);
    node().fail(*rule_, anchor, std::move(reason));
    forget();
  }

  void forget() {
    rule_ = nullptr;
    item_ = {};
    items_.clear();
    next_ = count_ = emitted_ = 0;
    if (!file_) return;
    file_.reset();
    fileCount_.reset();
  }

  void passOn(const SelectRule& rule, const Tuple& anchor, uint32_t count) {
    const Message& original = anchor.message();
    const bool isSeen = node().isBypassWired() || rule.display;
    if (!isSeen || !rule.inheritance.amends(original)) {
      return node().bypass(rule, original, anchor, count);
    }
    const Result<Message> amended = rule.inheritance.amended(original, count);
    if (!amended) return node().fail(rule, anchor, amended.error().message);
    node().bypass(rule, *amended, anchor, count);
  }

  Collector::SubTreeFinished whenDelivered() {
    // These captures are few enough for std::function to hold without allocating.
    const auto position = static_cast<uint32_t>(rule_ - rules().data());
    if (!file_) {
      return [this, position, count = count_](HeldTuple input, Outcome outcome) {
        delivered(rules()[position], std::move(input), outcome, count);
      };
    }
    fileCount_ = std::make_shared<Count>();
    return [this, position, count = fileCount_](HeldTuple input, Outcome outcome) {
      delivered(rules()[position], std::move(input), outcome, *count);
    };
  }

  void delivered(const SelectRule& rule, HeldTuple input, Outcome outcome, Count count) {
    if (count && outcome == Outcome::kDone) {
      passOn(rule, *input, *count);
    } else if (count) {
      *rule.outputs += *count;
      if (explaining_) {
        collector_->explain("an item was not delivered, so under XAMode the original is kept back");
      }
    }
    input.ack();
  }

  Result<> findFile(const Message& message) {
    Result<std::string> path = rule_->storeField->pathFor(message, collector_->fileRoots());
    if (!path) return path.error();
    file_ = std::make_shared<StoredFile>(*std::move(path), rule_->selector->canStream());
    return {};
  }

  void readFile() {
    collector_->holdBack("reading a StoreField file");
    collector_->loop().offload([file = file_] { file->step(); }, [this] { onFileRead(); });
  }

  void onFileRead() {
    collector_->proceed();
    held_.extend();
    if (const Result<> taken = takeFromFile(held_->message()); !taken) {
      fail(*held_, taken.error().message);
      held_.ack();
    } else if (file_->stage() == StoredFile::Stage::kCounting) {
      readFile();
    } else if (!emitHeld()) {
      collector_->suspend();
    }
  }

  Result<> takeFromFile(const Message& original) {
    switch (file_->stage()) {
      case StoredFile::Stage::kFailed: return Error{file_->problem()};
      case StoredFile::Stage::kWhole:
        return selectFrom(Message(Bytes::adopt(file_->takeContent()), BodyType::kBytes), original);
      case StoredFile::Stage::kLarge: return startPasses(original);
      case StoredFile::Stage::kCounting: return {};
      default: break;
    }
    // A copy, so that what holds slices of its buffer is never touched by another thread.
    items_ = file_->items();
    items_.share({});
    next_ = 0;
    return count_ == 0 ? begin(original, file_->count()) : Result<>();
  }

  Result<> startPasses(const Message& original) {
    auto first = rule_->selector->stream(original);
    if (!first) return first.error();
    file_->startPasses(*std::move(first), *rule_->selector->stream(original));
    return {};
  }

  int xaMode_ = 1;
  Collector* collector_ = nullptr;
  bool explaining_ = false;
  StreamId done_{};

  // The message in hand.
  SelectRule* rule_ = nullptr;
  bool waits_ = false;
  HeldTuple held_;
  Message item_;
  // All of its items, or those from one piece of its file.
  Selection items_;
  size_t next_ = 0;
  uint32_t count_ = 0;
  uint32_t emitted_ = 0;
  std::shared_ptr<StoredFile> file_;
  std::shared_ptr<Count> fileCount_;
};

const Registration<SelectBolt> kSelect(
    "select", "Splits a message into items by delimiters, a regex, an XPath or a JSONPath.");

}  // namespace
}  // namespace millrace
