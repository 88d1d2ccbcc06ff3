#include "tools/broker/trial_links.h"

#include <proton/engine.h>

#include <unordered_map>

#include "topology/amqp/proton_data.h"
#include "topology/message/amqp_sections.h"
#include "topology/message/amqp_writer.h"

namespace millrace {
namespace {

constexpr int kProducerCredit = 2048;

bool hasCapability(pn_terminus_t* terminus, std::string_view name) {
  return amqp::hasSymbol(pn_terminus_capabilities(terminus), name);
}

// Writes a header with a higher delivery count, and returns the rest of the message.
std::string_view recount(const StoredMessage& message, std::string& head) {
  std::string_view rest = message.wire;
  amqp::SectionCode code = amqp::kHeaderSection;
  amqp::Item header;
  if (!amqp::nextSection(rest, code, header) || code != amqp::kHeaderSection) {
    rest = message.wire;
    header = {};
  }
  amqp::Reader fields(header.content);
  amqp::Writer writer(head);
  writer.descriptor(amqp::kHeaderSection);
  const size_t list = writer.open(amqp::kList8);
  for (int kept = 0; kept < 3; ++kept) {
    const amqp::Item field = fields.nextOrNull();
    field.isNull() ? writer.code(amqp::kNull) : writer.raw(field.encoded);
  }
  writer.code(amqp::kFalse);
  writer.fixed(amqp::kUint, message.failedDeliveries);
  writer.close(list, 5);
  return rest;
}

// From a producer.
class Inlet final : public TrialLink {
 public:
  Inlet(pn_link_t* link, amqp::Wire& wire, TrialStore& store, pn_terminus_t* target)
      : link_(link), wire_(wire), store_(store) {
    const std::string name = pn_terminus_get_address(target);
    if (hasCapability(target, "topic")) {
      topic_ = &store.topics[name];
    } else {
      queue_ = &store.queues[name];
    }
  }

  void onDelivery(pn_delivery_t* /*delivery*/) override {
    for (Bytes wire; pn_delivery_t* whole = assembler_.next(link_, wire);) {
      if (queue_) {
        store_.push(*queue_, wire);
      } else {
        for (auto& [name, subscription] : *topic_) store_.push(subscription, wire);
      }
      pn_delivery_update(whole, PN_ACCEPTED);
      pn_delivery_settle(whole);
    }
  }

  void endTurn() override {
    const int credit = pn_link_credit(link_);
    if (credit > kProducerCredit / 2 || store_.bytes >= store_.mostBytes) return;
    pn_link_flow(link_, kProducerCredit - credit);
    wire_.touch();
  }

 private:
  pn_link_t* link_;
  amqp::Wire& wire_;
  TrialStore& store_;
  TrialQueue* queue_ = nullptr;
  std::map<std::string, TrialQueue>* topic_ = nullptr;
  amqp::Assembler assembler_;
};

// To a consumer.
class Outlet final : public TrialLink, private Taker {
 public:
  Outlet(pn_link_t* link, amqp::Wire& wire, TrialStore& store, pn_terminus_t* source)
      : link_(link), wire_(wire), store_(store), name_(pn_terminus_get_address(source)) {
    if (hasCapability(source, "topic")) {
      const std::string_view linkName = pn_link_name(link);
      const char* client = pn_connection_remote_container(wire.connection());
      subscription_ = hasCapability(source, "global") || !client ? "|" : std::string(client) + "|";
      subscription_ += linkName.substr(0, linkName.find('|'));
      keepsSubscription_ = pn_terminus_get_durability(source) != PN_NONDURABLE;
      queue_ = &store.topics[name_][subscription_];
    } else if (pn_terminus_get_distribution_mode(source) == PN_DIST_MODE_COPY) {
      for (const StoredMessage& message : store.queues[name_].ready()) {
        store.push(copies_, message.wire);
      }
      queue_ = &copies_;
    } else {
      queue_ = &store.queues[name_];
    }
    queue_->add(*this);
  }

  ~Outlet() override {
    queue_->remove(*this);
    for (auto& [delivery, message] : unsettled_) {
      message.failedDeliveries += leftInOrder_ ? 0 : 1;
      queue_->putBack(std::move(message));
    }
    const bool ends = !subscription_.empty() && !keepsSubscription_ && !queue_->hasTakers();
    if (!ends && queue_ != &copies_) return;
    for (const StoredMessage& message : queue_->ready()) store_.bytes -= message.wire.size();
    if (ends) store_.topics[name_].erase(subscription_);
  }

  void leave(bool closing) override {
    leftInOrder_ = true;
    if (closing) keepsSubscription_ = false;
  }

  void onDelivery(pn_delivery_t* delivery) override {
    const uint64_t outcome = pn_delivery_remote_state(delivery);
    if (!pn_delivery_settled(delivery) && (outcome == 0 || outcome == PN_RECEIVED)) return;
    auto entry = unsettled_.extract(delivery);
    if (!entry) return;
    if (feeder_.isBusy() && delivery == pn_link_current(link_)) feeder_ = {};
    StoredMessage& message = entry.mapped();
    if (outcome == PN_ACCEPTED) {
      store_.bytes -= message.wire.size();
    } else if (outcome == PN_REJECTED) {
      store_.queues[name_ + ".dead"].push(std::move(message.wire));
    } else {
      if (pn_disposition_is_failed(pn_delivery_remote(delivery))) ++message.failedDeliveries;
      queue_->putBack(std::move(message));
    }
    pn_delivery_update(delivery, outcome);
    pn_delivery_settle(delivery);
  }

  void onFlow() override {
    if (!feeder_.isBusy()) return;
    feeder_.resume(link_);
    if (!feeder_.isBusy()) queue_->deliver();
  }

  void endTurn() override {
    copies_.deliver();
    if (queue_->ready().empty() && !feeder_.isBusy() && pn_link_drained(link_) > 0) wire_.touch();
  }

 private:
  bool hasRoom() const override { return !feeder_.isBusy() && pn_link_credit(link_) > 0; }

  void take(StoredMessage message) override {
    ++sent_;
    pn_delivery_t* delivery =
        pn_delivery(link_, pn_dtag(reinterpret_cast<const char*>(&sent_), sizeof sent_));
    std::string head;
    const std::string_view rest =
        message.failedDeliveries > 0 ? recount(message, head) : message.wire.view();
    feeder_.start(link_, head, rest, Message(message.wire));
    wire_.touch();
    if (pn_link_snd_settle_mode(link_) == PN_SND_SETTLED) {
      store_.bytes -= message.wire.size();
    } else {
      unsettled_.emplace(delivery, std::move(message));
    }
  }

  pn_link_t* link_;
  amqp::Wire& wire_;
  TrialStore& store_;
  std::string name_;
  std::string subscription_;
  TrialQueue* queue_ = nullptr;
  // What a browser is shown.
  TrialQueue copies_;
  std::unordered_map<pn_delivery_t*, StoredMessage> unsettled_;
  amqp::Feeder feeder_;
  uint64_t sent_ = 0;
  bool keepsSubscription_ = false;
  bool leftInOrder_ = false;
};

void refuse(pn_link_t* link) {
  pn_terminus_set_type(pn_link_source(link), PN_UNSPECIFIED);
  pn_terminus_set_type(pn_link_target(link), PN_UNSPECIFIED);
  pn_condition_format(pn_link_condition(link), amqp::kNotImplemented,
                      "the trial broker has only named queues and topics, and no transactions");
  pn_link_open(link);
  pn_link_close(link);
}

}  // namespace

std::unique_ptr<TrialLink> attachTrialLink(pn_link_t* link, amqp::Wire& wire, TrialStore& store) {
  const bool toConsumer = pn_link_is_sender(link);
  pn_terminus_t* node = toConsumer ? pn_link_remote_source(link) : pn_link_remote_target(link);
  const char* address = pn_terminus_get_address(node);
  if (!address || *address == '\0') {
    refuse(link);
    return nullptr;
  }
  pn_terminus_copy(pn_link_source(link), pn_link_remote_source(link));
  pn_terminus_copy(pn_link_target(link), pn_link_remote_target(link));
  // That tells the client that its filters are not applied.
  pn_data_clear(pn_terminus_filter(pn_link_source(link)));
  pn_link_set_snd_settle_mode(link, pn_link_remote_snd_settle_mode(link));
  pn_link_open(link);
  if (toConsumer) return std::make_unique<Outlet>(link, wire, store, node);
  return std::make_unique<Inlet>(link, wire, store, node);
}

}  // namespace millrace
