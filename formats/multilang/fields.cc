#include "formats/multilang/fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/multilang/frames.h"
#include "topology/base/text.h"
#include "topology/message/json_line.h"

namespace millrace::multilang {
namespace {

Value valueOf(const json::Document& document, const json::Node& node) {
  const std::string_view text = document.text(node);
  switch (node.type) {
    case json::Type::kNull: return {};
    case json::Type::kBoolean: return Value::boolean(text == "true");
    case json::Type::kNumber: return jsonNumber(text).value_or(Value::string(text));
    default: return Value::string(text);
  }
}

}  // namespace

uint32_t Command::task() const {
  return parseNumber<uint32_t>(text("task", "0")).value_or(UINT32_MAX);
}

Result<> appendTuple(std::string& out, const Message& message, std::span<const Field> fields) {
  std::string scratch;
  out += '[';
  for (const Field& field : fields) {
    if (&field != fields.data()) out += ',';
    const Value* property = field.isHeader() ? nullptr : message.property(field.name());
    if (property != nullptr) {
      appendJsonValue(out, *property);
    } else if (const auto text = field.text(message, scratch); !text) {
      out += "null";
    } else if (isUtf8(*text)) {
      appendString(out, *text);
    } else {
      return Error{field.name().str() + " is not UTF-8, which the multilang protocol needs"};
    }
  }
  out += ']';
  return {};
}

void appendNames(std::string& out, std::span<const Field> fields) {
  out += '[';
  for (const Field& field : fields) {
    if (&field != fields.data()) out += ',';
    appendString(out, field.name());
  }
  out += ']';
}

void OutputStreams::describe(Keys& keys) {
  keys.optional("outputFields", defaultFields_,
                "What each value of a tuple on the default stream becomes: `body`, a header or a "
                "property. The default is `[body]`.");
  keys.optional("outputStreams", named_, "Other streams, each with its list of fields.");
}

void OutputStreams::prepare(const Given& given, Declaration& declaration) {
  const auto add = [&](std::string_view key, const std::string& name,
                       const std::vector<std::string>& fields, bool mustBeWired) {
    Stream& stream = streams_.emplace_back(Stream{name, {fields.begin(), fields.end()}});
    stream.id =
        declaration.stream({.name = name,
                            .role = name == "default" ? StreamRole::kOnward : StreamRole::kEvent,
                            .mustBeWired = mustBeWired,
                            .meaning = "the program emitted a tuple"});
    for (const Field& field : stream.fields) {
      if (const Result<> can = field.checkSettable(); !can) given.error(key, can.error().message);
    }
  };
  // Many programs emit nothing at all.
  add("outputFields", "default", defaultFields_.value_or(std::vector<std::string>{"body"}),
      defaultFields_.has_value());
  for (const auto& [name, fields] : named_) {
    if (name == "default") given.error("outputStreams", "give the default stream's outputFields");
    add("outputStreams", name, fields, true);
  }
}

void OutputStreams::appendContext(std::string& out) const {
  std::string names;
  std::string fields;
  for (const Stream& stream : streams_) {
    appendString(names += ',', stream.name);
    appendString(fields += ',', stream.name);
    appendNames(fields += ':', stream.fields);
  }
  out += fmt::format(R"("streams":[{}],"stream->outputfields":{{{}}})", names.substr(1),
                     fields.substr(1));
}

Result<OutputStreams::Emitted> OutputStreams::read(const Command& emit) const {
  const std::string_view name = emit.text("stream", "default");
  const auto stream = std::ranges::find(streams_, name, &Stream::name);
  if (stream == streams_.end()) {
    return Error{fmt::format("emitted on the stream \"{}\"; add it to outputStreams", name)};
  }
  const json::Node* values = emit.find("tuple");
  if (values == nullptr || values->type != json::Type::kArray) return Error{"emitted no tuple"};
  if (values->memberCount != stream->fields.size()) {
    return Error{
        fmt::format("emitted {} values on the stream \"{}\", which has {} fields; list "
                    "them in outputFields or outputStreams",
                    values->memberCount, name, stream->fields.size())};
  }
  Emitted emitted{stream->id, Message(Bytes::literal(""))};
  auto field = stream->fields.begin();
  for (const json::Node& value : values->members()) {
    if (!isUtf8(emit.document.text(value))) return Error{"emitted text that is not UTF-8"};
    if (field->name() == "body") {
      const bool isNull = value.type == json::Type::kNull;
      emitted.message.setBody(Bytes::copy(isNull ? "" : emit.document.text(value)),
                              BodyType::kText);
    } else if (Result<> set = field->set(emitted.message, valueOf(emit.document, value)); !set) {
      return Error{"emitted a wrong " + set.error().message};
    }
    ++field;
  }
  return emitted;
}

}  // namespace millrace::multilang
