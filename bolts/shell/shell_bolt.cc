#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "formats/multilang/session.h"
#include "topology/api/registry.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using multilang::appendString;
using multilang::Command;

// Ticks all have this id. It is always live, and anchors nothing.
constexpr std::string_view kTickId = "tick";
constexpr size_t kBacklog = 256;

class ShellBolt final : public Bolt, multilang::Session::Owner {
 public:
  void describe(Keys& keys) override {
    program_.describe(keys);
    keys.optional("inputFields", inputNames_,
                  "What each value of an input tuple is: `body`, a header or a property. The "
                  "default is `[body]`.");
    keys.optional("tick", tick_,
                  "How often the program gets a tick tuple. The default is `conf`'s "
                  "`topology.tick.tuple.freq.secs`, else never.");
    keys.optional("maxPending", maxPending_, "The most tuples that the program has not answered.");
  }

  void prepare(const Given& given, Declaration& declaration) override {
    program_.prepare(given, declaration);
    inputFields_ = {inputNames_.begin(), inputNames_.end()};
    if (const Setting* every = program_.conf.find("topology.tick.tuple.freq.secs");
        every && !tick_) {
      ValueType<std::optional<Duration>>::read(*every, tick_, given.problems());
    }
    if (tick_ && *tick_ <= Duration::zero()) given.error("tick", "give a time above 0");
    if (maxPending_ == 0) given.error("maxPending", "give 1 or more");
  }

  void open(Collector& collector) override {
    collector_ = &collector;
    collector.limitHeld(maxPending_);
    heartbeat_ = collector.loop().timer([this] { sendHeartbeat(); });
    ticker_ = collector.loop().timer([this] { sendTick(); });
    session_.emplace(program_, collector, static_cast<Owner&>(*this), sources());
  }

  void execute(const Tuple& input, Collector& collector) override {
    frame_.assign(R"({"id":")").append(std::to_string(++lastId_)).append(R"(","comp":)");
    appendString(frame_, input.origin().component);
    appendString(frame_ += R"(,"stream":)", input.origin().stream);
    frame_ += R"(,"task":0,"tuple":)";
    if (const Result<> made = multilang::appendTuple(frame_, input.message(), inputFields_);
        !made) {
      return collector.settle(input, Status::reject(made.error().message));
    }
    session_->send(frame_ += '}');
    pending_.emplace(lastId_, collector.hold(input));
  }

  void flush() override { session_->flush(); }
  void close() override { session_->close(); }
  bool busy() const override { return session_ && session_->isClosing(); }

 private:
  std::string sources() const {
    std::map<std::string, std::string> streamsOf;
    for (const Origin& origin : collector_->inputs()) {
      std::string& streams = streamsOf[origin.component];
      appendString(streams += streams.empty() ? "" : ",", origin.stream);
      multilang::appendNames(streams += ':', inputFields_);
    }
    std::string all;
    for (const auto& [component, streams] : streamsOf) {
      appendString(all += all.empty() ? "" : ",", component);
      all += ":{" + streams + "}";
    }
    return "{" + all + "}";
  }

  void started() override {
    owesHeartbeat_ = false;
    heartbeat_->start(heartbeatPause());
    if (tick_) ticker_->start(*tick_);
  }

  bool awaitsAnswer() const override { return owesHeartbeat_; }
  bool hasBacklog() const override { return pending_.size() >= kBacklog; }
  Duration heartbeatPause() const {
    return std::min<Duration>(std::chrono::seconds(1), program_.timeout / 2);
  }

  void sendHeartbeat() {
    owesHeartbeat_ = true;
    session_->send(R"({"id":"0","comp":null,"stream":"__heartbeat","task":-1,"tuple":[]})");
    heartbeat_->start(heartbeatPause());
  }

  void sendTick() {
    // What a tick makes the program emit would have nowhere to go.
    if (!collector_->isBlocked()) {
      session_->send(
          fmt::format(R"({{"id":"{}","comp":"__system","stream":"__tick","task":-1,"tuple":[{}]}})",
                      kTickId, toSeconds(*tick_)));
    }
    ticker_->start(*tick_);
  }

  Result<> handle(const Command& command) override {
    const std::string_view name = command.name();
    if (name == "sync") owesHeartbeat_ = false;
    if (name == "emit") return emit(command);
    if ((name != "ack" && name != "fail") || command.text("id") == kTickId) return {};
    const auto tuple = findPending(command.text("id"));
    if (!tuple) return tuple.error();
    namedCulprit_ = name == "fail";
    const std::string error = session_->takeError();
    (*tuple)->second.settle(
        namedCulprit_ ? Status::fail("the program failed it" + (error.empty() ? "" : ": " + error))
                      : Status::ok());
    pending_.erase(*tuple);
    return {};
  }

  using Pending = std::unordered_map<uint64_t, HeldTuple>;

  Result<Pending::iterator> findPending(std::string_view id) {
    const auto found = pending_.find(parseNumber<uint64_t>(id).value_or(0));
    if (found != pending_.end()) return found;
    return Error{fmt::format("named the tuple \"{}\", which it has answered or never got",
                             printable(excerpt(id, 40)))};
  }

  Result<std::vector<HeldTuple*>> anchorsOf(const Command& emit) {
    std::vector<std::string_view> ids;
    if (const json::Node* given = emit.find("anchors"); given && given->isContainer()) {
      for (const json::Node& id : given->members()) ids.push_back(emit.document.text(id));
    } else if (given) {
      ids.push_back(emit.document.text(*given));
    }
    std::vector<HeldTuple*> anchors;
    for (const std::string_view id : ids) {
      if (id == kTickId) continue;
      const auto tuple = findPending(id);
      if (!tuple) return tuple.error();
      anchors.push_back(&(*tuple)->second);
    }
    std::ranges::sort(anchors);
    anchors.erase(std::ranges::unique(anchors).begin(), anchors.end());
    return anchors;
  }

  Result<> emit(const Command& command) {
    const auto emitted = program_.outputs.read(command);
    if (!emitted) return emitted.error();
    const auto anchors = anchorsOf(command);
    if (!anchors) return anchors.error();
    const auto& [stream, message] = *emitted;
    if (command.task() != 0) {
      if (anchors->size() != 1) return Error{"emitted to a chosen task without exactly one anchor"};
      collector_->emitDirect(stream, command.task() - 1, message, **anchors->front());
    } else if (anchors->size() == 1) {
      collector_->emit(stream, message, **anchors->front());
    } else {
      std::vector<HeldTuple> lent(anchors->size());
      for (size_t i = 0; i < lent.size(); ++i) lent[i] = std::move(*(*anchors)[i]);
      collector_->emitJoined(stream, message, lent);
      for (size_t i = 0; i < lent.size(); ++i) *(*anchors)[i] = std::move(lent[i]);
    }
    session_->answerEmit(command);
    return {};
  }

  // After an exception, pystorm fails the tuple that raised it and exits. The rest are blameless.
  bool stopped(const std::string& reason, bool /*finished*/) override {
    const Status status =
        std::exchange(namedCulprit_, false) ? Status::replay(reason) : Status::lost(reason);
    for (auto& [id, tuple] : std::exchange(pending_, {})) tuple.settle(status);
    heartbeat_->cancel();
    ticker_->cancel();
    return true;
  }

  multilang::Program program_;
  std::vector<std::string> inputNames_{"body"};
  std::optional<Duration> tick_;
  uint32_t maxPending_ = 1000;
  std::vector<Field> inputFields_;

  Collector* collector_ = nullptr;
  std::optional<multilang::Session> session_;
  Pending pending_;
  uint64_t lastId_ = 0;
  // The program's last answer was a fail.
  bool namedCulprit_ = false;
  bool owesHeartbeat_ = false;
  std::unique_ptr<Timer> heartbeat_;
  std::unique_ptr<Timer> ticker_;
  std::string frame_;
};

const Registration<ShellBolt> kShell("shell",
                                     "Runs a bolt that speaks Storm's multilang protocol.");

}  // namespace
}  // namespace millrace
