#include "tools/relay_bench/plain_relay.h"

#include <map>
#include <proton/connection.hpp>
#include <proton/connection_options.hpp>
#include <proton/container.hpp>
#include <proton/delivery.hpp>
#include <proton/message.hpp>
#include <proton/messaging_handler.hpp>
#include <proton/receiver_options.hpp>
#include <proton/sender_options.hpp>
#include <proton/source_options.hpp>
#include <proton/target_options.hpp>
#include <proton/tracker.hpp>

#include "topology/amqp/broker_url.h"
#include "topology/amqp/destination.h"

namespace millrace {
namespace {

// The same as a topology's default `topology.max.spout.pending`.
constexpr int kWindow = 1000;

class PlainRelay final : public proton::messaging_handler {
 public:
  PlainRelay(amqp::BrokerUrl url, std::string from, std::string to, uint64_t count)
      : url_(std::move(url)), from_{std::move(from)}, to_{std::move(to)}, left_(count) {}

 private:
  void on_container_start(proton::container& container) override {
    proton::connection_options options;
    if (!url_.virtualHost.empty()) options.virtual_host("vhost:" + url_.virtualHost);
    container.connect(url_.address(), options);
  }

  void on_connection_open(proton::connection& connection) override {
    const proton::value product = connection.properties()["product"];
    const amqp::Dialect dialect =
        product.empty() ? amqp::Dialect::kStandard : amqp::dialectOf(proton::to_string(product));
    sender_ = connection.open_sender(
        to_.address(dialect),
        proton::sender_options().target(proton::target_options().capabilities({"queue"})));
    receiver_ = connection.open_receiver(
        from_.address(dialect), proton::receiver_options()
                                    .source(proton::source_options().capabilities({"queue"}))
                                    .credit_window(0)
                                    .auto_accept(false));
  }

  void on_receiver_open(proton::receiver& receiver) override { receiver.add_credit(kWindow); }

  void on_message(proton::delivery& delivery, proton::message& message) override {
    unconfirmed_.emplace(sender_.send(message), delivery);
  }

  void on_tracker_accept(proton::tracker& tracker) override {
    unconfirmed_.extract(tracker).mapped().accept();
    if (--left_ == 0) return tracker.connection().close();
    if (++accepted_ % (kWindow / 2) == 0) receiver_.add_credit(kWindow / 2);
  }

  amqp::BrokerUrl url_;
  amqp::Destination from_;
  amqp::Destination to_;
  proton::sender sender_;
  proton::receiver receiver_;
  std::map<proton::tracker, proton::delivery> unconfirmed_;
  uint64_t left_;
  uint64_t accepted_ = 0;
};

}  // namespace

void relayWithPlainProton(const std::string& url, const std::string& from, const std::string& to,
                          uint64_t count) {
  PlainRelay relay(*amqp::BrokerUrl::parse(url), from, to, count);
  proton::container(relay).run();
}

}  // namespace millrace
