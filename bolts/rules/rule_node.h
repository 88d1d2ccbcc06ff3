#pragma once

#include <memory>
#include <vector>

#include "bolts/rules/rule.h"
#include "topology/api/bolt.h"

namespace millrace {

class RuleIndex;

// What QBroker's nodes have in common: finding the ruleset for a message, and the four outlinks.
class RuleNode {
 public:
  RuleNode();
  ~RuleNode();

  void describe(Keys& keys);
  void prepare(std::vector<Rule*> rules, const Given& given, Declaration& declaration);
  void open(Collector& collector);

  // The first ruleset that takes the message. Null if the message went to nohit or to a preferred
  // outlink, in which case it has been acked.
  Rule* route(const Tuple& input);

  // The stream for what a ruleset makes.
  StreamId done() const { return links_.stream(OutLinks::kDone); }
  bool isBypassWired() const { return bypassWired_; }

  // These two pass the original on. Neither answers `anchor`.
  // `original` is the anchor's message or an amended copy, and `outputs` how many new messages it
  // gave. If nothing consumes bypass it is finished, or dead-lettered if it gave none.
  void bypass(const Rule& rule, const Message& original, const Tuple& anchor, uint64_t outputs) {
    *rule.outputs += outputs;
    if (bypassWired_ || outputs == 0 || rule.display) sendToBypass(rule, original, anchor, outputs);
  }
  void fail(const Rule& rule, const Tuple& anchor, std::string reason);
  bool isFailureWired() const { return collector_->isWired(links_.stream(OutLinks::kFailure)); }

  // The start of a log line about this ruleset.
  std::string heading(const Rule& rule) const;

 private:
  void prepareRule(Rule& rule, Problems& problems);
  Rule* match(const Message& message);
  void passUntouched(const Rule& rule, const Tuple& input);
  void sendToBypass(const Rule& rule, const Message& original, const Tuple& anchor,
                    uint64_t outputs);
  void logReceived(const Rule* matched, const Message& message);
  void trace(const Rule* matched, const Message& message);
  void logRules() const;

  OutLinks links_;
  int displayMask_ = 0;
  StringProperty stringProperty_;
  int debug_ = 0;

  std::vector<Rule*> rules_;
  Rule noHit_;
  std::unique_ptr<RuleIndex> index_;
  Display display_;
  Collector* collector_ = nullptr;
  bool tracing_ = false;
  bool bypassWired_ = false;
  std::string scratch_;
};

// A bolt made of rulesets of type `R`, which derives from Rule. An override of `describe`,
// `prepare` or `open` calls the one here too.
template <class R>
class RulesetBolt : public Bolt {
 public:
  void describe(Keys& keys) override {
    keys.required("Ruleset", rules_, "Tried in order; the first that takes a message handles it.");
    node_.describe(keys);
  }

  void prepare(const Given& given, Declaration& declaration) override {
    std::vector<Rule*> all;
    all.reserve(rules_.size());
    for (R& rule : rules_) all.push_back(&rule);
    node_.prepare(std::move(all), given, declaration);
  }

  void open(Collector& collector) override { node_.open(collector); }

  void execute(const Tuple& input, Collector& collector) final {
    if (Rule* rule = node_.route(input)) apply(static_cast<R&>(*rule), input, collector);
  }

 protected:
  // Handles a message that `rule` took, and answers it.
  virtual void apply(R& rule, const Tuple& input, Collector& collector) = 0;

  RuleNode& node() { return node_; }
  std::vector<R>& rules() { return rules_; }

 private:
  std::vector<R> rules_;
  RuleNode node_;
};

}  // namespace millrace
