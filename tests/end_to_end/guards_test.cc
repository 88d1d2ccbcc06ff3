// What a message must not be able to make the program do, and what it must never show.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/inotify.h>

#include <filesystem>

#include "deploy/http/client.h"
#include "proto/deployment.pb.h"
#include "tests/end_to_end/trial_flow.h"
#include "tests/support/selected.h"
#include "topology/base/file_descriptor.h"
#include "topology/config/document.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A file and a loopback server that tell whether anything has opened them.
class Bait {
 public:
  explicit Bait(std::string file) : path(std::move(file)) {
    ::inotify_add_watch(opens_.get(), path.c_str(), IN_OPEN);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::bind(server_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    ::listen(server_.get(), 100);
  }
  int timesTaken() const {
    pollfd both[] = {{opens_.get(), POLLIN}, {server_.get(), POLLIN}};
    return ::poll(both, 2, 0);
  }

  const std::string path;
  const int port = freePort();

 private:
  FileDescriptor opens_{::inotify_init1(IN_CLOEXEC)};
  FileDescriptor server_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

TEST(Guards, XmlOpensNoFileOrServerThatItNames) {
  const ScratchFolder folder;
  const Bait bait(folder.write("bait", "<!ENTITY e 'taken'>"));
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"<!DOCTYPE a [<!ENTITY e SYSTEM '{}'>]><a>&e;</a>", "never read"},
      {"<!DOCTYPE a [<!ENTITY e PUBLIC 'p' '{}'><!ENTITY f '&e;'>]><a>&f;</a>", "never read"},
      {"<!DOCTYPE a [<!ENTITY % p SYSTEM '{}'>%p;]><a>&e;</a>", "never read"},
      {"<!DOCTYPE a SYSTEM '{}'><a>&e;</a>", "never read"},
      {"<!DOCTYPE a SYSTEM '{}'><a>own</a>", "<a>own</a>"},
      {"<a><include xmlns='http://www.w3.org/2001/XInclude' href='{}' parse='text'/></a>",
       "<include href="},
      {"<?xml-stylesheet href='{0}'?><?oasis-xml-catalog catalog='{0}'?><a>own</a>", "<a>own</a>"},
  };
  const std::string inBody =
      folder.write("body.yaml", "{type: select, Ruleset: [{Name: r, XPath: /a}]}");
  const std::string streamed = folder.write(
      "stream.yaml", "{type: select, Ruleset: [{Name: r, XPath: /a, StoreField: ./large.xml}]}");
  for (const std::string& target :
       {"file://" + bait.path, fmt::format("http://127.0.0.1:{}/", bait.port)}) {
    for (const auto& [form, outcome] : cases) {
      const std::string xml = fmt::format(fmt::runtime(form), target);
      const std::string small = folder.write("small.xml", xml);
      folder.write("large.xml", xml + std::string(2 << 20, '\n'));
      for (const std::string& bolt : {inBody, streamed}) {
        const std::string out = runMillrace({"try", bolt, "--body", small}).out;
        EXPECT_THAT(out.substr(0, out.find('\n')), HasSubstr(outcome)) << xml;
      }
      EXPECT_EQ(runMillrace({"validate", small}).status, 2) << xml;
    }
  }
  EXPECT_EQ(bait.timesTaken(), 0);
  folder.read("bait");
  ASSERT_TRUE(acceptsConnections(bait.port));
  EXPECT_TRUE(eventually([&] { return bait.timesTaken() == 2; }));
}

TEST(Guards, ASinkFollowsNoSymbolicLinkOutOfItsFolder) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  folder.write("out/own", "");
  fs::create_symlink(folder.write("outside/file", "kept\n"), folder.path("out/file"));
  fs::create_symlink(folder.path("outside/new"), folder.path("out/dangling"));
  fs::create_directory_symlink(folder.path("outside"), folder.path("out/folder"));
  fs::create_symlink("own", folder.path("out/inside"));
  const std::string file = folder.write("sink.yaml", R"(
spouts: [{id: in, type: file, path: stdin, format: lines, deadLetter: dead}]
bolts: [{id: out, type: file, path: 'out/##body##', format: lines}]
streams: [{from: in, to: out}])");
  const std::string paths = "file\ndangling\nfolder/new\nfolder/deep/new\nnew/../file\ninside\n";
  EXPECT_EQ(runMillrace({"run", file}, {paths}).status, 0);
  EXPECT_EQ(folder.read("out/own"), "inside\n");
  EXPECT_EQ(folder.read("outside/file"), "kept\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("outside")), {}), 1);
  EXPECT_EQ(std::ranges::count(folder.read("dead"), '\n'), 5);
}

// A topology in which each message fails, in a bolt that prints its body on stderr.
class Shown : public TrialFlow {
 protected:
  void TearDown() override { runMillrace({"kill", "shown", "--wait", "0"}, options); }

  std::string topology(std::string_view action) const {
    return folder.write("shown.yaml", fmt::format(R"(
spouts:
  - {{id: in, type: jms, url: "${{BROKER}}", queue: in, attempts: 1}}
bolts:
  - {{id: say, type: log, level: warn}}
  - {{id: call, type: action, Ruleset: [{{Name: all, {}}}]}}
streams: [{{from: in, to: say}}, {{from: say, to: call}}, {{from: call, to: discard}}])",
                                                  action));
  }

  // util-linux's `script` gives it a terminal.
  std::string onTerminal(const Texts& arguments) const {
    std::string line;
    for (const std::string& word : millraceCommand(arguments)) line += " '" + word + "'";
    return Process({"script", "--quiet", "--command", line, "/dev/null"}, options).wait().out;
  }

  void submitAndFail(const std::string& file, const std::string& message) {
    ASSERT_EQ(runMillrace({"send", url, "--queue", "in"}, {message}).status, 0);
    ASSERT_THAT(onTerminal({"submit", file}), HasSubstr("is ready"));
    ASSERT_TRUE(eventually([&] {
      status = runMillrace({"status", "shown", "--json"}, options).out;
      return status.find(R"("dead_lettered":1)") != std::string::npos;
    }));
  }

  // Each call that tells of the failed message.
  std::vector<Texts> views(const std::string& file) const {
    return {{"try", file, "--explain", "--body", folder.path("body")},
            {"status", "shown", "--failures", "--tasks", "--bodies"},
            {"status", "shown", "--json", "--bodies"},
            {"top", "shown", "--once"},
            {"logs", "shown"},
            {"dead-letters", url, "--queue", "in.dead"},
            {"dead-letters", url, "--queue", "in.dead", "--json"},
            {"receive", url, "--queue", "in.dead", "--count", "1"}};
  }

  std::string valueInStatus(const std::string& key) const {
    const size_t start = status.find('"' + key + "\":") + key.size() + 3;
    std::string value = status.substr(start, status.find_first_of(",}", start) - start);
    std::erase(value, '"');
    return value;
  }

  std::string status;
};

TEST_F(Shown, NoControlCharacterOfAMessageReachesTheTerminalOrTheLog) {
  const std::string file =
      topology("ClassName: command, ActionArgument: {Command: [sh, -c, 'cat >&2; exit 1']}");
  const std::string text = R"(mark\u001b[2J\u009b2J\u0007\u007f\nforged)";
  folder.write("body",
               "mark\x1b[2J\xC2\x9B"
               "2J\a\x7f\nforged");
  submitAndFail(file,
                fmt::format(R"({{"headers": {{"JMSMessageID": "{0}"}}, "body": "{0}"}})", text));
  for (const Texts& view : views(file)) {
    EXPECT_THAT(onTerminal(view),
                AllOf(HasSubstr("mark"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xC2\x9B")),
                      Not(HasSubstr("\a")), Not(HasSubstr("\x7f")), Not(HasSubstr("\nforged"))))
        << testing::PrintToString(view);
  }
}

TEST_F(Shown, NoSecretIsInAnyOutputOrCommandLine) {
  const std::string address = fmt::format("127.0.0.1:{}", port);
  options.environment.front() = "BROKER=amqp://me:hunter2@" + address;
  options.environment.emplace_back("SECRET=hunter2");
  // The broker is no HTTP server, so the call fails.
  const auto calling = [&](std::string_view header) {
    return topology(fmt::format(
        "ClassName: http, ActionArgument: {{Attempts: 1, Timeout: 1s, Headers: {{{}: "
        "'${{SECRET}}'}}, URL: 'http://me:${{SECRET}}@{}/${{SECRET}}?key=${{SECRET}}'}}",
        header, address));
  };
  const std::string file = calling("Authorization");
  folder.write("body", "x");
  submitAndFail(file, R"({"body": "x"})");

  std::string all;
  for (const Texts& view : views(file)) {
    const std::string shown = onTerminal(view);
    EXPECT_THAT(shown, HasSubstr("POST http://" + address)) << view[0];
    all += shown;
  }
  calling("X-Key");
  for (const Texts& call : std::vector<Texts>{{"validate", file},
                                              {"graph", file},
                                              {"graph", file, "--format", "dot"},
                                              {"submit", file, "--dry-run"},
                                              {"list", "--json"}}) {
    const Finished finished = runMillrace(call, options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    all += finished.out + finished.err;
  }
  all += http::send({.url = valueInStatus("url") + "/metrics", .timeout = {}})->body;
  const std::string worker = "/proc/" + valueInStatus("pid");
  const std::string about = Document::read(worker + "/status")->text;
  const std::string parent =
      fmt::format("/proc/{}", std::stoi(about.substr(about.find("PPid:") + 5)));
  for (const std::string& process : {worker, parent})
    all += Document::read(process + "/cmdline")->text;

  proto::Secrets secrets;
  ASSERT_TRUE(secrets.ParseFromString(folder.read("home/shown/secrets")));
  EXPECT_THAT(all, AllOf(HasSubstr("millrace_messages_received_total"),
                         HasSubstr("change bolt call"), Not(HasSubstr("hunter2")),
                         Not(HasSubstr(secrets.token())), Not(HasSubstr(secrets.secret_key()))));
}

TEST_F(Shown, AMistakeInADefinitionIsNamedWithoutItsSecret) {
  options.environment.emplace_back("SECRET=hunter2");
  const auto acting = [](const std::string& name, const std::string& argument) {
    return fmt::format("type: action, Ruleset: [{{Name: r, ClassName: {}, ActionArgument: {}}}]",
                       name, argument);
  };
  for (const std::string& bolt :
       Texts{"type: jms, queue: q, url: 'tcp://me:${SECRET}@localhost'",
             "type: jms, queue: q, url: 'amqp://me:${SECRET}'",
             "type: jms, queue: q, url: 'amqp://localhost?password=${SECRET}'",
             "type: jms, queue: q, url: 'amqp://localhost', pasword: '${SECRET}'",
             "type: jms, queue: q, url: 'amqp://localhost', password: '${SECRET}'",
             "type: jms, queue: q, url: 'amqps://localhost', tls: '${SECRET}'",
             acting("http", "'http://me:${SECRET}@localhost'"),
             acting("http", "{URL: 'ftp://me:${SECRET}@localhost'}"),
             acting("http", "{URL: 'http://localhost', Headers: 'Authorization: ${SECRET}'}"),
             acting("command", "{Command: 'sign --key ${SECRET}'}"),
             acting("command", "{Command: [sign], Environment: 'KEY=${SECRET}'}")}) {
    const Finished refused =
        runMillrace({"validate", folder.write("bolt.yaml", "{" + bolt + "}")}, options);
    EXPECT_EQ(refused.status, 2) << bolt;
    EXPECT_THAT(refused.err, AllOf(HasSubstr("bolt.yaml:1: "), Not(HasSubstr("hunter2")))) << bolt;
  }
}

}  // namespace
}  // namespace millrace::test
