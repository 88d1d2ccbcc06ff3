#pragma once

#include "tools/cli/messages/broker_verb.h"
#include "topology/amqp/dead_letter.h"

namespace millrace {

// A verb that goes once through a dead-letter queue. A letter leaves the queue only when the broker
// has confirmed its copy elsewhere, so stopping at any point loses none.
class LetterVerb : public BrokerVerb {
 public:
  // An override calls the one here too.
  void describe(Arguments& arguments) override;

 protected:
  // For each letter that the options choose. Returns where to move it, if anywhere.
  virtual std::optional<amqp::Destination> visit(const Message& letter) = 0;

  // With `onlyLooks`, `visit` must move nothing.
  void goThrough(bool onlyLooks);
  bool choosesSome() const { return !ids_.empty() || reason_ || bolt_ || count_; }
  // The first reason makes the verb fail, once every letter has been dealt with.
  void failAtEnd(std::string reason);
  const std::string& queue() const { return queue_; }
  uint64_t seen() const { return seen_; }
  uint64_t moved() const { return moved_; }

  static std::string textOf(const Message& letter, std::string_view property);
  static std::string reasonOf(const Message& letter);

 private:
  struct Letter {
    amqp::Delivery delivery = nullptr;
    Message message;
    bool isCopied = false;
  };
  bool isChosen(const Message& letter);
  void take(Letter letter);
  void keep(Letter letter);
  bool step();
  bool takeMore();
  void putBack();
  void onSettled(uint32_t slot, const Status& status);

  std::string queue_;
  std::vector<std::string> ids_;
  std::optional<std::string> reason_;
  std::optional<std::string> bolt_;
  std::optional<uint64_t> count_;

  amqp::Consumer* consumer_ = nullptr;
  amqp::Publisher* publisher_ = nullptr;
  std::vector<Letter> kept_;
  Slots<Letter> sending_;
  std::vector<std::string> unmatchedIds_;
  std::string mistake_;
  std::optional<uint64_t> seenAtLastDrain_;
  TimePoint lastHeard_;
  uint64_t seen_ = 0;
  uint64_t chosen_ = 0;
  uint64_t moved_ = 0;
  bool taking_ = true;
};

}  // namespace millrace
