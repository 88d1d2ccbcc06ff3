#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

#include "spouts/file/line_reader.h"
#include "tools/cli/author/expectations.h"
#include "tools/cli/definition.h"
#include "tools/cli/verb.h"
#include "topology/base/json_object.h"
#include "topology/base/text.h"
#include "topology/base/utf16.h"
#include "topology/message/field.h"
#include "topology/message/json_line.h"
#include "topology/runtime/trial.h"

namespace millrace {
namespace {

constexpr size_t kLongestLine = size_t{256} << 20;

class Try final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.required("FILE", &file_,
                       "A topology, one bolt in YAML, or a QBroker or Aspire file.");
    arguments.optional("--body", &bodyFiles_,
                       "A file to take as one message's body, in place of JSON lines on stdin.");
    arguments.optional("--property", &properties_,
                       "NAME=VALUE: a property, or a header such as JMSType, for every sample.");
    arguments.optional("--explain", &explain_,
                       "Says on stderr why each message went where it did.");
    arguments.optional("--expect", &expectedFile_,
                       "A file of JSON lines. Exits with 1 unless the output agrees with it.");
    arguments.optional("--bolt", &options_.only,
                       "The one bolt to run, or the spout that the samples stand in for.");
    arguments.optional("--file-root", &options_.fileRoots,
                       "A folder beneath which a path built from message data may lie.");
  }

  ExitStatus run() override {
    if (const Result<> ready = readOptions(); !ready) {
      return complain(ExitStatus::kWrongCall, ready.error().message);
    }
    const std::optional<Document> document = readDefinition(file_);
    if (!document) return ExitStatus::kWrongCall;
    Problems problems;
    trial_ = Trial::load(*document, options_, problems);
    printProblems(problems);
    if (!trial_) return ExitStatus::kWrongCall;
    const Result<> fed = bodies_.empty() ? feedLines() : feedBodies();
    trial_.reset();
    if (!fed) return complain(ExitStatus::kRunTimeFailure, fed.error().message);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return complain(ExitStatus::kRunTimeFailure, "cannot write the output");
    }
    return expected_ ? judge() : status_;
  }

 private:
  Result<> readOptions() {
    for (const std::string& setting : properties_) {
      const size_t equals = setting.find('=');
      if (equals == 0 || equals == std::string::npos) {
        return Error{fmt::format("--property {}: expected NAME=VALUE", setting)};
      }
      const auto& [field, value] = settings_.emplace_back(
          Field(setting.substr(0, equals)), Value::string(setting.substr(equals + 1)));
      Message blank;
      if (Result<> set = field.set(blank, value); !set) return set;
    }
    for (const std::string& path : bodyFiles_) {
      Result<Document> body = Document::read(path);
      if (!body) return body.error();
      bodies_.push_back(*std::move(body));
    }
    options_.output = [this](const Trial::Output& output) { print(output); };
    if (explain_) options_.explain = [](const std::string& line) { say("  " + line); };
    if (expectedFile_.empty()) return {};
    Result<Expectations> expected = Expectations::read(expectedFile_);
    if (!expected) return expected.error();
    expected_ = *std::move(expected);
    return {};
  }

  Result<> feedBodies() {
    for (auto& [file, text] : bodies_) {
      const Bytes body = Bytes::adopt(std::move(text));
      Result<> fed =
          feed(Message(body, isUtf8(body) ? BodyType::kText : BodyType::kBytes), file->path);
      if (!fed) return fed;
    }
    return {};
  }

  Result<> feedLines() {
    if (::isatty(STDIN_FILENO) != 0)
      say(R"(Type messages such as {"body": "text"}, or use --body.)");
    LineReader reader(STDIN_FILENO, kLongestLine);
    for (Bytes line;;) {
      switch (reader.next(line)) {
        case LineReader::Step::kLine:
          if (Result<> fed = feedLine(line, reader.lineNumber()); !fed) return fed;
          break;
        case LineReader::Step::kWait: awaitInput(); break;
        case LineReader::Step::kEnd: return {};
        case LineReader::Step::kTooLong: return Error{"a line of stdin is longer than 256 MB"};
        case LineReader::Step::kError:
          return Error{fmt::format("cannot read stdin: {}", std::strerror(errno))};
      }
    }
  }

  static void awaitInput() {
    std::fflush(stdout);
    pollfd input{STDIN_FILENO, POLLIN};
    ::poll(&input, 1, -1);
  }

  Result<> feedLine(std::string_view line, uint64_t number) {
    if (number == 1 && isMarkedUtf16(line)) return Error{"stdin is UTF-16; save it as UTF-8"};
    line = trim(withoutBom(line));
    if (line.empty()) return {};
    Result<Message> sample = parseJsonLine(line);
    const std::string place = fmt::format("line {}", number);
    if (sample) return feed(*std::move(sample), place);
    status_ = complain(ExitStatus::kRunTimeFailure,
                       fmt::format("{}: {}; to try a plain document, use --body FILE", place,
                                   sample.error().message));
    return {};
  }

  Result<> feed(Message sample, const std::string& place) {
    for (const auto& [field, value] : settings_) {
      if (Result<> set = field.set(sample, value); !set) return set;
    }
    if (explain_) say(place + ":");
    return trial_->feed(sample);
  }

  void print(const Trial::Output& output) {
    std::vector<ExtraKey> keys{{"stream", output.stream}};
    if (!output.from.empty()) keys.push_back({"from", output.from});
    if (!output.to.empty()) keys.push_back({"to", output.to});
    line_.clear();
    appendJsonLine(line_, output.message, keys);
    if (expected_) return expected_->check(line_);
    if (onTerminal_) line_ = terminalSafeJson(line_);
    std::fwrite(line_.data(), 1, line_.size(), stdout);
  }

  // Keeps its place among the output, when both go to one terminal.
  static void say(const std::string& line) {
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", printable(line));
  }

  ExitStatus judge() const {
    const std::vector<std::string> differences = expected_->differences();
    for (const std::string& difference : differences) say(difference);
    if (!differences.empty()) return ExitStatus::kRunTimeFailure;
    fmt::print("{} messages, as expected\n", expected_->size());
    return status_;
  }

  std::string file_;
  std::vector<std::string> bodyFiles_;
  std::vector<std::string> properties_;
  bool explain_ = false;
  std::string expectedFile_;

  std::vector<Document> bodies_;
  Trial::Options options_;
  std::vector<std::pair<Field, Value>> settings_;
  std::optional<Expectations> expected_;
  std::unique_ptr<Trial> trial_;
  std::string line_;
  bool onTerminal_ = ::isatty(STDOUT_FILENO) != 0;
  ExitStatus status_ = ExitStatus::kSuccess;
};

const VerbRegistration<Try> kTry("try", "Runs a bolt or a topology on sample messages.");

}  // namespace
}  // namespace millrace
