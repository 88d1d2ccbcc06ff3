#include "tools/cli/messages/letter_verb.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/message/amqp_message.h"

namespace millrace {
namespace {

constexpr int kLettersAtOnce = 500;

}  // namespace

void LetterVerb::describe(Arguments& arguments) {
  arguments.required("--queue", &queue_, "The dead-letter queue, such as orders.dead.");
  arguments.optional("--id", &ids_, "Only this letter, or JMSMessageID. May be repeated.");
  arguments.optional("--reason", &reason_, "Only letters whose reason contains this text.");
  arguments.optional("--bolt", &bolt_, "Only letters that failed in this bolt.");
  arguments.optional("--count", &count_, "At most this many letters.");
  BrokerVerb::describe(arguments);
}

std::string LetterVerb::textOf(const Message& letter, std::string_view property) {
  std::string scratch;
  const Value* value = letter.property(property);
  return std::string(value ? value->text(scratch) : "");
}

std::string LetterVerb::reasonOf(const Message& letter) {
  const Bytes& unreadable = letter.headers().failure;
  return unreadable.isSet() ? unreadable.str() : textOf(letter, amqp::kReasonProperty);
}

void LetterVerb::failAtEnd(std::string reason) {
  if (mistake_.empty()) mistake_ = std::move(reason);
}

void LetterVerb::goThrough(bool onlyLooks) {
  unmatchedIds_ = ids_;
  amqp::Consumer consumer(loop(), settings(),
                          {.destination = {queue_}, .browse = onlyLooks, .asksDeliveryLimit = true},
                          {[this](amqp::Delivery delivery, const Bytes& wire) {
                             take({delivery, amqp::decodeOrWrap(*consumer_, wire)});
                           },
                           [this] {
                             seenAtLastDrain_.reset();
                             const bool unfinished = taking_ || sending_.size() > 0;
                             if (seen_ > 0 && unfinished)
                               fail("the connection broke; no letter is lost, so try again");
                           }},
                          health());
  amqp::Publisher publisher(
      loop(), settings(), {},
      [this](uint64_t slot, const Status& status) { onSettled(slot, status); }, health());
  consumer_ = &consumer;
  publisher_ = &publisher;
  drive({&consumer, &publisher}, [this] { return step(); });
  consumer_ = nullptr;
  publisher_ = nullptr;
  if (!mistake_.empty()) fail(mistake_);
  if (!unmatchedIds_.empty()) {
    fail(fmt::format("found no letter {} in \"{}\"", unmatchedIds_.front(), queue_));
  }
}

bool LetterVerb::isChosen(const Message& letter) {
  if (!ids_.empty()) {
    const auto names = [&, handle = amqp::handleOf(letter)](const std::string& id) {
      return id == handle || letter.headers().messageId == id;
    };
    if (std::ranges::none_of(ids_, names)) return false;
    std::erase_if(unmatchedIds_, names);
  }
  if (reason_ && reasonOf(letter).find(*reason_) == std::string::npos) return false;
  if (bolt_ && textOf(letter, "millrace_bolt") != *bolt_) return false;
  return chosen_ < count_.value_or(UINT64_MAX);
}

void LetterVerb::take(Letter letter) {
  ++seen_;
  lastHeard_ = loop().now();
  if (!isChosen(letter.message)) return keep(std::move(letter));
  ++chosen_;
  const std::optional<amqp::Destination> destination = visit(letter.message);
  if (!destination) return keep(std::move(letter));
  amqp::Parcel original = amqp::originalOf(letter.message);
  publisher_->send(*destination, std::move(original), sending_.add(std::move(letter)));
}

// It stays unsettled to the end, or it would come round again.
void LetterVerb::keep(Letter letter) {
  if (!consumer_->limitsDeliveries()) letter.message = {};
  kept_.push_back(std::move(letter));
}

void LetterVerb::onSettled(uint32_t slot, const Status& status) {
  Letter letter = std::move(sending_[slot]);
  sending_.release(slot);
  if (!consumer_->isReady()) return;
  if (status.isOk()) {
    consumer_->accept(letter.delivery);
    moved_ += letter.isCopied ? 0 : 1;
    return;
  }
  failAtEnd(status.failure().reason);
  letter.isCopied ? consumer_->release(letter.delivery) : keep(std::move(letter));
}

bool LetterVerb::step() {
  if (!consumer_->isReady() || sending_.size() > 0) return true;
  taking_ = taking_ && takeMore();
  if (!taking_) putBack();
  return taking_ || sending_.size() > 0;
}

// False once the broker has been asked for more and had none.
bool LetterVerb::takeMore() {
  if (consumer_->credit() <= 0) {
    if (seenAtLastDrain_ == seen_ || chosen_ == count_) return false;
    seenAtLastDrain_ = seen_;
    lastHeard_ = loop().now();
    consumer_->drain(kLettersAtOnce);
  }
  const Duration left = lastHeard_ + amqp::kLongestDrain - loop().now();
  wakeAfter(left);
  return left > Duration();
}

// Where each return brings a message closer to being discarded, a fresh copy takes its place.
void LetterVerb::putBack() {
  consumer_->setCredit(0);
  for (Letter& letter : std::exchange(kept_, {})) {
    if (!consumer_->limitsDeliveries()) {
      consumer_->release(letter.delivery);
      continue;
    }
    publisher_->send({queue_}, amqp::copyOf(std::move(letter.message)),
                     sending_.add({.delivery = letter.delivery, .isCopied = true}));
  }
}

}  // namespace millrace
