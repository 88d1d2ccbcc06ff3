#include "formats/template.h"
#include "topology/api/registry.h"
#include "topology/base/log.h"
#include "topology/base/text.h"
#include "topology/config/value_types.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

enum class Level { kInfo, kWarn, kError };

Choices<Level> choices(Level /*tag*/) {
  return {{"info", Level::kInfo}, {"warn", Level::kWarn}, {"error", Level::kError}};
}

class LogBolt final : public Bolt {
 public:
  void describe(Keys& keys) override {
    keys.optional("message", text_,
                  "What to log, with `##name##` variables. The default is the whole message as a "
                  "JSON line.");
    keys.optional("level", level_, "The level of each line.");
    keys.optional("maxSize", longest_, "A longer line is cut short.");
  }

  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({.mustBeWired = false});
  }

  void execute(const Tuple& input, Collector& collector) override {
    line_.clear();
    if (text_) {
      text_->append(line_, input.message());
    } else {
      appendJsonLine(line_, input.message());
      line_.pop_back();
    }
    const auto write = level_ == Level::kInfo   ? log::info
                       : level_ == Level::kWarn ? log::warn
                                                : log::error;
    write(collector.componentId() + ": " + excerpt(line_, longest_.bytes));
    if (collector.isWired(kFirstStream)) collector.forward(kFirstStream, input.message(), input);
    collector.ack(input);
  }

 private:
  std::optional<Template> text_;
  Level level_ = Level::kInfo;
  ByteSize longest_{8 << 10};
  std::string line_;
};

const Registration<LogBolt> kLog("log", "Logs each message, and passes it on if it is wired to.");

}  // namespace
}  // namespace millrace
