#include "bolts/rules/rule_node.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bolts/rules/rule_index.h"
#include "topology/base/log.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

constexpr int kDebugStart = 1;
// Up to here, trying each ruleset in turn is faster than an index.
constexpr size_t kMostUnindexed = 4;

// An entry of Ruleset may be the name of a key of the node, which holds the ruleset.
void inlineNamedRulesets(Setting& node, Problems& problems) {
  const auto list = std::ranges::find_if(
      node.children, [](const Setting& member) { return sameKey(member.key, "Ruleset"); });
  if (list == node.children.end() || !list->isList()) return;
  std::set<std::string> used;
  for (Setting& entry : list->children) {
    if (!entry.isScalar()) continue;
    const auto holder = std::ranges::find(node.children, entry.text, &Setting::key);
    if (holder != node.children.end() && holder->isMap()) {
      used.insert(holder->key);
      entry = *holder;
    } else {
      problems.error(entry.place, fmt::format("no key \"{}\" beside Ruleset holds a ruleset; add "
                                              "it, or write the ruleset here as a map",
                                              entry.text));
    }
  }
  std::erase_if(list->children, [](const Setting& entry) { return entry.isScalar(); });
  std::erase_if(node.children, [&](const Setting& member) { return used.contains(member.key); });
}

}  // namespace

RuleNode::RuleNode() : noHit_{.name = "nohit"} {}
RuleNode::~RuleNode() = default;

void RuleNode::describe(Keys& keys) {
  keys.rewriteFirst(inlineNamedRulesets);
  links_.describe(keys);
  keys.optional("DisplayMask", displayMask_, "What to log of every incoming message.");
  keys.optional("StringProperty", stringProperty_, "The properties that DisplayMask logs.");
  keys.optional("Debug", debug_,
                "1 logs the rulesets at start; any higher bit logs where each message went.");
  keys.ignored({"Name", "ClassName", "Description", "Operation", "LinkName", "BufferSize",
                "WaitTime", "MaxNumberRule", "CheckpointExpiration"});
}

void RuleNode::prepare(std::vector<Rule*> rules, const Given& given, Declaration& declaration) {
  links_.check(given);
  display_ = Display(displayMask_, stringProperty_);
  rules_ = std::move(rules);
  std::set<std::string_view> names;
  std::erase_if(rules_, [&](const Rule* rule) {
    if (rule->name.empty() || names.insert(rule->name).second) return false;
    given.problems().warn(
        rule->place,
        fmt::format("an earlier ruleset is also called \"{}\", so this one is skipped; rename it",
                    rule->name));
    return true;
  });
  for (size_t i = 0; i < rules_.size(); ++i) {
    rules_[i]->id = i + 1;
    prepareRule(*rules_[i], given.problems());
  }
  links_.declare(declaration);
}

void RuleNode::prepareRule(Rule& rule, Problems& problems) {
  rule.display = rule.displayMask < 0 ? display_ : Display(rule.displayMask, rule.stringProperty);
  if (!rule.preferredOutLink) {
    links_.requireWired(OutLinks::kDone);
    const std::optional<Partition>& shared = links_[OutLinks::kDone].partition;
    if (rule.partition && shared && rule.partition != shared) {
      problems.warn(rule.place, "its Partition differs from the first outlink's, which is used");
    }
    return;
  }
  rule.preferredPosition = links_.find(*rule.preferredOutLink);
  if (rule.preferredPosition) return links_.requireWired(*rule.preferredPosition);
  problems.warn(
      rule.preferredPlace,
      fmt::format("no outlink is called \"{}\", so these messages go to nohit; {}",
                  *rule.preferredOutLink, suggestion(*rule.preferredOutLink, links_.names())));
}

void RuleNode::open(Collector& collector) {
  collector_ = &collector;
  tracing_ = collector.explaining() || debug_ > kDebugStart;
  bypassWired_ = collector.isWired(links_.stream(OutLinks::kBypass));
  noHit_.hits = &collector.ruleCounter(noHit_.name, "hit");
  std::vector<const Filter*> filters;
  for (Rule* rule : rules_) {
    filters.push_back(&rule->filter);
    rule->hits = &collector.ruleCounter(rule->name, "hit");
    if (rule->preferredOutLink) continue;
    rule->outputs = &collector.ruleCounter(rule->name, "emitted");
    rule->failures = &collector.ruleCounter(rule->name, "failed");
  }
  if (rules_.size() > kMostUnindexed) index_ = std::make_unique<RuleIndex>(std::move(filters));
  if (debug_ > 0 && (debug_ & kDebugStart) != 0 && collector.taskIndex() == 0) logRules();
}

Rule* RuleNode::match(const Message& message) {
  if (index_) {
    const size_t position = index_->firstMatch(message);
    return position < rules_.size() ? rules_[position] : nullptr;
  }
  for (Rule* rule : rules_) {
    if (rule->filter.matches(message, scratch_)) return rule;
  }
  return nullptr;
}

Rule* RuleNode::route(const Tuple& input) {
  const Message& message = input.message();
  Rule* const matched = match(message);
  const Rule& rule = matched != nullptr ? *matched : noHit_;
  ++*rule.hits;
  if (display_ || tracing_) [[unlikely]]
    logReceived(matched, message);
  if (matched != nullptr && !rule.preferredOutLink) return matched;
  passUntouched(rule, input);
  return nullptr;
}

[[gnu::noinline]] void RuleNode::logReceived(const Rule* matched, const Message& message) {
  if (display_)
    display_.log(heading(matched != nullptr ? *matched : noHit_) + " received", message);
  if (tracing_) trace(matched, message);
}

[[gnu::noinline]] void RuleNode::passUntouched(const Rule& rule, const Tuple& input) {
  const Message& message = input.message();
  if (rule.display) rule.display.log(heading(rule) + " forwarded", message);
  const StreamId stream = links_.stream(rule.preferredPosition.value_or(OutLinks::kNoHit));
  if (collector_->isWired(stream)) {
    collector_->forward(stream, message, input);
  } else {
    collector_->divert(
        stream, input,
        &rule != &noHit_ ? "its PreferredOutLink names no outlink" : "no ruleset matched",
        rule.name);
  }
  collector_->ack(input);
}

void RuleNode::sendToBypass(const Rule& rule, const Message& original, const Tuple& anchor,
                            uint64_t outputs) {
  if (rule.display) {
    rule.display.log(fmt::format("{} made {} from", heading(rule), outputs), original);
  }
  const StreamId stream = links_.stream(OutLinks::kBypass);
  if (bypassWired_) {
    collector_->forward(stream, original, anchor);
  } else if (outputs == 0) {
    collector_->divert(stream, anchor,
                       fmt::format("the ruleset gave no messages, and nothing consumes \"{}\"",
                                   links_[OutLinks::kBypass].name),
                       rule.name);
  }
}

void RuleNode::fail(const Rule& rule, const Tuple& anchor, std::string reason) {
  ++*rule.failures;
  if (collector_->explaining()) {
    collector_->explain(fmt::format("ruleset \"{}\" failed: {}", rule.name, reason));
  }
  collector_->divert(links_.stream(OutLinks::kFailure), anchor, std::move(reason), rule.name);
}

std::string RuleNode::heading(const Rule& rule) const {
  return fmt::format("{}: ruleset {} \"{}\"", collector_->componentId(), rule.id, rule.name);
}

void RuleNode::trace(const Rule* matched, const Message& message) {
  const auto say = [&](std::string line) {
    if (collector_->explaining()) return collector_->explain(std::move(line));
    log::info(collector_->componentId() + ": " + line);
  };
  for (const Rule* rule : rules_) {
    if (rule == matched || !collector_->explaining()) break;
    say(fmt::format("ruleset \"{}\" did not match: {}", rule->name, rule->filter.whyNot(message)));
  }
  if (matched == nullptr) {
    return say(fmt::format("no ruleset matched, so it goes to {}", links_[OutLinks::kNoHit].name));
  }
  std::string line = fmt::format("ruleset \"{}\" matched", matched->name);
  if (matched->preferredOutLink) {
    line += ", and forwards it to " +
            links_[matched->preferredPosition.value_or(OutLinks::kNoHit)].name;
  }
  say(std::move(line));
}

void RuleNode::logRules() const {
  log::info(fmt::format("{} goes to {}", heading(noHit_), links_[OutLinks::kNoHit].name));
  for (const Rule* rule : rules_) {
    const size_t fallback = rule->preferredOutLink ? OutLinks::kNoHit : OutLinks::kDone;
    log::info(fmt::format("{} goes to {}", heading(*rule),
                          links_[rule->preferredPosition.value_or(fallback)].name));
  }
}

}  // namespace millrace
