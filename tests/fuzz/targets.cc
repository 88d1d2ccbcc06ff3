#include "tests/fuzz/targets.h"

#include "bolts/action/format/substitution.h"
#include "formats/json/json_path.h"
#include "formats/mq_header.h"
#include "formats/multilang/fields.h"
#include "formats/multilang/frames.h"
#include "formats/regex/regex.h"
#include "formats/template.h"
#include "formats/xml/xpath.h"
#include "tests/fuzz/promise.h"
#include "topology/base/text.h"
#include "topology/config/sources.h"
#include "topology/definition/trial_draft.h"
#include "topology/message/amqp_message.h"
#include "topology/message/json_line.h"

namespace millrace::fuzz {
namespace {

std::string wireOf(const Message& message) {
  std::string wire;
  const std::string_view rest = amqp::encodeMessage(message, {}, wire);
  return wire.append(rest);
}

void amqpSections(std::string_view input) {
  const Result<Message> message = amqp::decodeMessage(Bytes::copy(input));
  if (!message) return;
  std::string line;
  appendJsonLine(line, *message);
  const Result<Message> again = amqp::decodeMessage(Bytes::copy(wireOf(*message)));
  promise(again && again->body() == message->body(), "a message that was read can be sent on");
}

void jsonLine(std::string_view input) {
  const Result<Message> message = parseJsonLine(input);
  if (!message) return;
  std::string line;
  appendJsonLine(line, *message);
  promise(static_cast<bool>(parseJsonLine(line)), "a line that was written can be read");
  promise(static_cast<bool>(amqp::decodeMessage(Bytes::copy(wireOf(*message)))),
          "a line can be sent");
}

void definition(std::string_view input) {
  // So that it reads no file, and loads no plug-in.
  Sources none;
  const Sources::Scope scope(none, Sources::Scope::Use::kReplay);
  Problems problems;
  auto trial = readTrialDraft(
      {std::make_shared<SourceFile>(SourceFile{"fuzz"}), std::string(input)}, {}, problems);
  const bool valid = trial && connect(std::move(trial->draft), problems);
  promise(valid || problems.errorCount() > 0, "a refusal has a reason");
}

void textTemplate(std::string_view input) {
  const auto [text, message] = expressionAndMessage(input);
  const Template parsed(text);
  for (const Escape escape :
       {Escape::kNone, Escape::kXml, Escape::kJson, Escape::kUrl, Escape::kRegex}) {
    promise(parsed.fill(message, escape) == text || !parsed.isConstant(),
            "fixed text stays as it is");
  }
}

void substitution(std::string_view input) {
  const auto [written, message] = expressionAndMessage(input);
  const Result<Substitution> parsed = Substitution::parse(written);
  if (!parsed || !*parsed || !isUtf8(input)) return;
  MarkedText text;
  MarkedText edited;
  text.append(message.body(), MarkedText::Source::kValue);
  const Result<> applied = parsed->apply(text, edited);
  promise(applied || !applied.error().message.empty(), "a failure has a reason");
  std::string escaped;
  if (applied) edited.appendTo(escaped, Escape::kXml);
}

void mqHeader(std::string_view input) {
  Message message;
  if (!applyMqHeader(input, message)) return;
  promise(static_cast<bool>(amqp::decodeMessage(Bytes::copy(wireOf(message)))),
          "what a document gave can be sent");
}

void regex(std::string_view input) {
  const auto [pattern, message] = expressionAndMessage(input);
  const Result<Regex> parsed = Regex::parse(pattern);
  if (!parsed) return;
  size_t count = 0;
  for (RegexMatches matches(*parsed, message.body()); matches.next();) ++count;
  // As a filter, `.` takes any byte, while a match is always whole characters.
  promise(parsed->search(message.body()) == (count > 0) || !isUtf8(message.body()),
          "searching and matching agree");
}

template <class Path>
void path(std::string_view input) {
  const auto [text, message] = expressionAndMessage(input);
  const Result<Path> parsed = Path::parse(text);
  if (!parsed) return;
  Selection whole;
  std::string scratch;
  const bool selected = static_cast<bool>(parsed->select(message, message, whole));
  promise(!selected || trim(withoutBom(message.body())).empty() || parsed->value(message, scratch),
          "what can be selected from can be tested");
  if constexpr (std::is_same_v<Path, XPath>) {
    if (!parsed->canStream()) return;
    const auto stream = parsed->stream(message, 1 << 20);
    Selection pieces;
    const std::string_view body = message.body();
    const bool streamed = stream &&
                          (*stream)->feed(body.substr(0, body.size() / 2), false, pieces) &&
                          (*stream)->feed(body.substr(body.size() / 2), true, pieces);
    promise(!selected || !streamed || pieces.size() == whole.size(),
            "streaming gives the same items");
  }
}

void readAsEmit(std::string_view frame) {
  static const multilang::OutputStreams kStreams = [] {
    multilang::OutputStreams streams;
    Keys keys;
    streams.describe(keys);
    Problems problems;
    const Setting config = *parseSettings({std::make_shared<SourceFile>(SourceFile{"fuzz"}),
                                           "outputFields: [body, n, JMSPriority, JMSReplyTo]"},
                                          problems);
    keys.read(config, problems);
    Declaration declaration;
    streams.prepare(Given(config, keys, problems), declaration);
    return streams;
  }();
  const Message carrier(Bytes::copy(frame));
  const Result<const json::Document*> document = json::Document::of(carrier);
  const json::Node* root = document ? (*document)->root() : nullptr;
  if (root == nullptr || root->type != json::Type::kObject) return;
  const auto emitted = kStreams.read({**document});
  promise(!emitted || amqp::decodeMessage(Bytes::copy(wireOf(emitted->message))),
          "what a program emitted can be sent");
}

void multilangFrames(std::string_view input) {
  const auto framesOf = [&](size_t pieceSize) {
    multilang::FrameReader reader;
    std::vector<std::string> frames;
    for (size_t at = 0; at < input.size(); at += pieceSize) {
      reader.add(input.substr(at, pieceSize));
      while (const auto frame = reader.next()) frames.emplace_back(*frame);
    }
    return frames;
  };
  promise(framesOf(1) == framesOf(input.size()), "frames do not depend on how reads fall");
  for (const std::string& frame : framesOf(1)) readAsEmit(frame);
}

}  // namespace

const std::map<std::string, Target>& targets() {
  const std::vector<std::string> lines{
      R"({"headers": {"JMSType": "t", "JMSMessageID": "ID:AMQP_ULONG:7", "JMSReplyTo": "q"}, "properties": {"s": "x", "n": 1.5, "b": true}, "body": "text"})",
      R"({"type": "map", "body": {"k": 1, "v": null}})", R"({"type": "stream", "body": [1, "a"]})",
      R"({"type": "bytes", "body_base64": "AP8="})"};
  std::vector<std::string> wires(lines.size());
  for (size_t index = 0; index < lines.size(); ++index)
    wires[index] = wireOf(*parseJsonLine(lines[index]));
  using std::string_literals::operator""s;
  // A subject that is binary, and not UTF-8.
  wires.push_back("\0\x53\x73\xc0\x07\x04\x40\x40\x40\xa0\x01\xa9\0\x53\x77\x40"s);
  const std::string json = R"({"a": [{"b": 1, "c": "x\u00e9"}, {"b": -2.5e3, "c": [true, null]}]})";
  const std::string xml =
      R"(<?xml version="1.0"?><r xmlns:p="u"><i a='1'>x&amp;<![CDATA[y]]></i><!--c--><i><p:j/></i></r>)";
  static const std::map<std::string, Target> kAll{
      {"frame", frameTarget()},
      {"amqp", {amqpSections, wires}},
      {"json-line", {jsonLine, lines}},
      {"definition",
       {definition,
        {"name: t\nspouts: [{id: a, type: jms, url: 'amqp://u:p@127.0.0.1', queue: q}]\nbolts:\n"
         "- {id: b, type: branch, parallelism: {min: 1, max: 2}, targetElement: /a, conditions: "
         "[{type: regex, value: x, event: e}]}\n"
         "streams: [{from: a, to: b, grouping: {type: FIELDS, args: [k]}}, {from: b, stream: e, "
         "to: discard}]",
         R"({"ClassName": "org.qbroker.node.SelectNode", "Ruleset": [{"Name": "r", "JMSPropertyGroup": [{"a": "^b"}], "EOTBytes": "0x0a"}], "OutLink": ["a", "b", "c", {"Name": "d", "Partition": "0,1"}]})",
         "type: action\nRuleset: [{Name: r, FormatterArgument: [{FieldName: a, Template: "
         "['##b##'], Substitution: ['s/a/b/g']}]}]",
         R"(<components><component name="b" subType="conditionalBranch"><targetElement>/a</targetElement><condition type="empty" event="e"/></component><pipeline name="p"><stages><stage component="b"/></stages><branches><branch event="e" pipeline="p"/></branches></pipeline></components>)"}}},
      {"template", {textTemplate, {"a ##k## ##body## ##JMSPriority## #\n<b>"}}},
      {"substitution",
       {substitution,
        {"s/(a+)(b)?/$2-$1/gi\naAb a", "s//+=1.5/e\n41", "s//:=md5/e\nx",
         "s//~=yyyy-MM-dd/e\n2020-01-02", "s//:=eval/e\n(1+2)*3", "s//?=[0,9]1/e\n5",
         "s//:=upper/e\né"}}},
      {"mq-header", {mqHeader, {mqHeaderOf(*parseJsonLine(lines[0])).body().str()}}},
      {"xml", xmlTarget()},
      {"json", jsonTarget()},
      {"regex", {regex, {"(?i)^a\\w+[^\\d\\]]{1,3}(b|\\Qc.\\E)$\nAbcxb\n", "abc$\nxabc\n"}}},
      {"json-path",
       {path<JsonPath>,
        {"$.a[?@.b > 0 && match(@.c, 'x.')].c\n" + json, "$..[0:2:1,'##k##']\n" + json,
         "a[b > 0].c\n" + json}}},
      {"xpath",
       {path<XPath>,
        {"/r/i\n" + xml, "//i[@a='1']/text()\n" + xml, "/r/*[last()]/.. | //i[.='##k##']\n" + xml,
         "/r\n<!DOCTYPE r [<!ENTITY e 'v'>]><r>&e;</r>"}}},
      {"multilang",
       {multilangFrames,
        {"{\"command\": \"ack\"}\nend\n\r\n[1]\r\nend\r\n",
         "{\"command\": \"emit\", \"tuple\": [\"a\", 1.5, 4, \"q\"]}\nend\n"}}}};
  return kAll;
}

}  // namespace millrace::fuzz
