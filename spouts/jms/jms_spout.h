#pragma once

#include <map>

#include "spouts/jms/intake.h"
#include "spouts/jms/jms_provider.h"
#include "spouts/jms/jms_tuple_producer.h"
#include "spouts/jms/spout_settings.h"
#include "topology/amqp/publisher.h"
#include "topology/amqp/trouble_log.h"

namespace millrace {

// Reads a queue or a topic over AMQP 1.0, with the methods of Storm's JmsSpout. Call the setters
// before it is added to a topology. An override of a virtual method calls the one here too.
class JmsSpout : public Spout, public MessageKeeper, public BrokerClient, private Ledger::Broker {
 public:
  void setJmsAcknowledgeMode(AcknowledgeMode mode) { settings_.ledger.mode = mode; }
  AcknowledgeMode getJmsAcknowledgeMode() const { return settings_.ledger.mode; }
  // The default.
  void setIndividualAcks() { setJmsAcknowledgeMode(AcknowledgeMode::kIndividual); }
  void setJmsProvider(std::shared_ptr<const JmsProvider> provider);
  void setJmsTupleProducer(std::shared_ptr<JmsTupleProducer> producer) {
    producer_ = std::move(producer);
  }
  // False means one task in the whole cluster, and is the default for a topic.
  void setDistributed(bool distributed) { settings_.distributed = distributed; }
  bool isDistributed() const { return settings_.isDistributed(); }

  std::vector<std::string> declareOutputFields() const;
  std::map<std::string, std::string> getComponentConfiguration() const;

  void describe(Keys& keys) override;
  void prepare(const Given& given, Declaration& declaration) override;
  void open(SpoutCollector& collector) override;
  void activate() override;
  // Gives back to the broker what has not been emitted.
  void deactivate() override;
  bool nextTuple() override;
  // A verdict on a message that is not in flight is counted as the rule event `late`, and ignored.
  void ack(MessageId id) override;
  void fail(MessageId id, const Verdict& verdict) override;
  Result<Message> produce(Message received) override;
  void flush() override;
  void close() override;
  bool busy() const override;
  Kept recall(MessageId id) override { return ledger_->recall(id); }
  bool isConnected() const override { return consumer_ && consumer_->isReady(); }

 protected:
  // Null while there is no connection.
  amqp::Consumer* getSession() const {
    return consumer_ && consumer_->isReady() ? consumer_.get() : nullptr;
  }

 private:
  void accept(Ledger::Delivery delivery) override { consumer_->accept(delivery); }
  void giveBack(Ledger::Delivery delivery) override { consumer_->release(delivery); }
  void commit(std::vector<Ledger::Delivery> batch) override;
  void bury(MessageId id, const Message& message, const Verdict& verdict,
            uint32_t attempts) override;

  void onMessage(amqp::Delivery delivery, const Bytes& wire);
  Verdict ownVerdict(MessageId id, std::string reason);
  void openDeadLetters();
  void holdBack(const std::string& reason);
  void wakeAt(TimePoint due, TimePoint now);
  void updateCredit(TimePoint now);
  Intake::Load load() const {
    return {ledger_->held(), ledger_->heldBytes(), ledger_->unsettled()};
  }

  JmsSpoutSettings settings_;
  ProducerSettings producerSettings_;
  std::string providerName_;
  Setting providerArgument_;
  std::shared_ptr<const JmsProvider> provider_;
  std::shared_ptr<JmsTupleProducer> producer_;

  SpoutCollector* collector_ = nullptr;
  Bytes sourceName_;
  std::optional<Ledger> ledger_;
  std::optional<Intake> intake_;
  std::unique_ptr<amqp::Consumer> consumer_;
  std::unique_ptr<amqp::Publisher> deadLetters_;
  amqp::TroubleLog troubles_;
  amqp::TroubleLog deadLetterTroubles_;
  std::unique_ptr<Timer> alarm_;
  std::optional<TimePoint> alarmAt_;
  bool deadLettersChecked_ = false;
  bool heldBack_ = false;
  bool active_ = false;
  bool closed_ = false;
};

}  // namespace millrace
