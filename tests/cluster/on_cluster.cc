#include "tests/cluster/on_cluster.h"

#include "deploy/bundle.h"

namespace millrace::test {
namespace {

// Gives this process a target's variables for a while.
class Environment {
 public:
  explicit Environment(const Words& variables) {
    for (const std::string& variable : variables) {
      const std::string name = variable.substr(0, variable.find('='));
      const char* value = std::getenv(name.c_str());
      earlier_.emplace_back(name, value != nullptr ? value : "");
      ::setenv(name.c_str(), variable.c_str() + name.size() + 1, 1);
    }
  }
  ~Environment() {
    for (const auto& [name, value] : earlier_) ::setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::vector<std::pair<std::string, std::string>> earlier_;
};

}  // namespace

void expectFailure(const Finished& finished, int status, const std::string& words) {
  EXPECT_EQ(finished.status, status) << finished.out << finished.err;
  EXPECT_THAT(finished.err, testing::HasSubstr(words));
}

void expectExactlyOnce(Load& load, const Target& target, const std::string& name) {
  const auto messages = static_cast<int64_t>(load.finish().messages);
  JsonView totals;
  eventually(
      [&] { return (totals = target.status(name)["totals"])["accepted"].number() >= messages; },
      std::chrono::seconds(20));
  EXPECT_EQ(totals["accepted"].number(), messages);
  EXPECT_EQ(totals["received"].number(), messages);
  const Load::Outcome outcome = load.finish();
  EXPECT_EQ(outcome.lostLines, 0);
  EXPECT_EQ(outcome.duplicates, 0);
}

JsonView componentOf(const JsonView& status, std::string_view id) {
  for (const JsonView& component : status["components"].items()) {
    if (component["id"].text() == id) return component;
  }
  return {};
}

void expectOnlyTheFirstWriterWins(const Target& target, const std::string& file,
                                  const std::function<std::unique_ptr<Scheduler>()>& connect) {
  const Environment environment(target.environment);
  const std::unique_ptr<Scheduler> scheduler = connect();
  Problems problems;
  Bundle bundle = Bundle::pack(file, problems).value();
  bundle.makeFirstRevision(1, 1);
  const std::string& name = bundle.record.name();
  Stored stored{bundle.record, bundle.secrets};
  for (const uint32_t round : {10, 20}) {
    for (const uint32_t writer : {1, 2}) {
      stored.record.mutable_size()->set_workers(round + writer);
      (*stored.secrets.mutable_variables())["WRITER"] = std::to_string(round + writer);
      const Result<bool> written = scheduler->write(stored);
      ASSERT_TRUE(written) << written.error().message;
      EXPECT_EQ(*written, writer == 1);
    }
    stored = (*scheduler->read(name)).value();
    EXPECT_EQ(stored.record.size().workers(), round + 1);
    EXPECT_EQ(stored.secrets.variables().at("WRITER"), std::to_string(round + 1));
  }
  EXPECT_TRUE(scheduler->remove(name));
  EXPECT_FALSE(*scheduler->read(name));
}

}  // namespace millrace::test
