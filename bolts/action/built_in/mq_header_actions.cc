#include "bolts/action/action.h"
#include "formats/mq_header.h"

namespace millrace {
namespace {

template <auto Change>
class MqHeaderAction final : public BasicAction {
 public:
  void describe(Keys& keys) override { producer_.describe(keys); }
  void check(const Given& given) override { producer_.check(given); }

  Result<std::optional<Message>> escalate(const Message& message) override {
    Result<Message> changed = (producer_.*Change)(message);
    if (!changed) return changed.error();
    return std::optional(*std::move(changed));
  }

 private:
  MqHeaderProducer producer_;
};

const ActionRegistration<MqHeaderAction<&MqHeaderProducer::produce>> kWrite("mq_header");
const ActionRegistration<MqHeaderAction<&MqHeaderProducer::consume>> kRead("read_mq_header");

}  // namespace
}  // namespace millrace
