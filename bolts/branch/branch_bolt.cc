#include <fmt/core.h>

#include <algorithm>

#include "bolts/branch/condition_group.h"
#include "topology/api/registry.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// Aspire's conditional branch: the first satisfied condition's event, else `default`.
class BranchBolt final : public Bolt {
 public:
  void describe(Keys& keys) override {
    target_.describe(keys);
    keys.optional("Namespaces", namespaces_, "The URI of each prefix that an XPath uses.");
    keys.optional("CheckNameSpace", checkNamespaces_,
                  "Sends a document that uses a prefix which it does not declare to onError.");
    keys.required("conditions", conditions_,
                  "Tried in order. Each may name a field of its own to test.")
        .alias("condition");
  }

  void prepare(const Given& given, Declaration& declaration) override {
    default_ = declaration.stream(
        {.name = "default", .mustBeWired = false, .meaning = "no condition was satisfied"});
    onError_ = declaration.stream({.name = "onError",
                                   .role = StreamRole::kError,
                                   .mustBeWired = false,
                                   .meaning = "the branch could not read the message"});
    target_.check(given);
    const XmlOptions options{namespaces_, checkNamespaces_};
    target_.compile(target_, options, given.problems());
    for (size_t position = 0; position < conditions_.size(); ++position) {
      const Condition& condition = conditions_[position];
      Route& route = routes_.emplace_back();
      if (!condition.event.empty()) {
        route.stream = declaration.stream({.name = condition.event,
                                           .role = StreamRole::kEvent,
                                           .meaning = "a condition was satisfied"});
      }
      if (auto target = condition.target.compile(target_, options, given.problems())) {
        route.group = groupOf(*std::move(target));
        groups_[route.group].add(position);
      } else if (!target_.isGiven() && !condition.target.isGiven()) {
        given.problems().error(condition.place,
                               "there is no field to test; give targetElement, JSONPath or "
                               "property, here or for the whole branch");
      }
    }
  }

  void open(Collector& collector) override {
    for (ConditionGroup& group : groups_) group.index(collector.fileRoots());
    for (size_t position = 0; position < routes_.size(); ++position) {
      routes_[position].hits = &collector.ruleCounter(conditions_[position].event, "hit");
    }
    defaults_ = &collector.ruleCounter("default", "hit");
    errors_ = &collector.ruleCounter("onError", "hit");
    explaining_ = collector.explaining();
  }

  void execute(const Tuple& input, Collector& collector) override {
    const Message& message = input.message();
    Decision decision;
    for (ConditionGroup& group : groups_) decision = group.consider(message, decision);
    if (explaining_) explain(message, decision, collector);
    if (decision.error) {
      divert(input, decision, collector);
    } else if (decision.position == Decision::kNone) {
      ++*defaults_;
      collector.forward(default_, message, input);
    } else {
      const Route& route = routes_[decision.position];
      ++*route.hits;
      collector.forward(route.stream, message, input);
    }
    collector.ack(input);
  }

 private:
  struct Route {
    StreamId stream{};
    size_t group = 0;
    uint64_t* hits = nullptr;
  };

  [[gnu::noinline]] void divert(const Tuple& input, Decision decision, Collector& collector) {
    ++*errors_;
    collector.divert(onError_, input, decision.error->message,
                     conditions_[decision.position].event);
  }

  size_t groupOf(Target target) {
    const auto same = std::ranges::find_if(
        groups_, [&](ConditionGroup& group) { return group.target().name() == target.name(); });
    if (same != groups_.end()) return same - groups_.begin();
    groups_.emplace_back(std::move(target), conditions_);
    return groups_.size() - 1;
  }

  [[gnu::noinline]] void explain(const Message& message, Decision decision, Collector& collector) {
    for (size_t position = 0; position < routes_.size() && position <= decision.position;
         ++position) {
      const Condition& condition = conditions_[position];
      const std::string heading =
          fmt::format("condition {} ({})", position + 1, condition.wording());
      if (position == decision.position && decision.error) {
        return collector.explain(fmt::format("{} can't be tested, so it goes to onError: {}",
                                             heading, decision.error->message));
      }
      Target& target = groups_[routes_[position].group].target();
      const std::optional<std::string_view> field = *target.read(message);
      collector.explain(fmt::format(
          "{} {}: the {} {}", heading,
          position == decision.position ? "matched, so it goes to " + condition.event
                                        : "did not match",
          target.name(),
          field ? fmt::format("is \"{}\"", printable(excerpt(*field, 80))) : "does not exist"));
    }
    if (decision.position == Decision::kNone) {
      collector.explain("no condition matched, so it goes to default");
    }
  }

  TargetKeys target_;
  NamedValues<std::string> namespaces_;
  bool checkNamespaces_ = false;
  std::vector<Condition> conditions_;

  // One for each condition.
  std::vector<Route> routes_;
  // In the order of their first conditions, so that a field is read only when it can matter.
  std::vector<ConditionGroup> groups_;
  StreamId default_{};
  StreamId onError_{};
  uint64_t* defaults_ = nullptr;
  uint64_t* errors_ = nullptr;
  bool explaining_ = false;
};

const Registration<BranchBolt> kBranch(
    "branch", "Routes a message by the first condition that one of its fields satisfies.");

}  // namespace
}  // namespace millrace
