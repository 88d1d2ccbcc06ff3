#pragma once

#include <span>

#include "formats/multilang/command.h"
#include "topology/api/component.h"
#include "topology/config/value_types.h"
#include "topology/message/field.h"

// A multilang tuple is a list of values. Each stands for a message's body, a header or a property.
namespace millrace::multilang {

// Appends the JSON array of the message's values for these fields.
Result<> appendTuple(std::string& out, const Message& message, std::span<const Field> fields);

// The streams that a child may emit on, each with its fields.
class OutputStreams {
 public:
  struct Emitted {
    StreamId stream;
    Message message;
  };

  void describe(Keys& keys);
  void prepare(const Given& given, Declaration& declaration);

  // Appends the members `streams` and `stream->outputfields` of the handshake's context.
  void appendContext(std::string& out) const;
  Result<Emitted> read(const Command& emit) const;

 private:
  struct Stream {
    std::string name;
    std::vector<Field> fields;
    StreamId id{};
  };

  std::optional<std::vector<std::string>> defaultFields_;
  NamedValues<std::vector<std::string>> named_;
  std::vector<Stream> streams_;
};

// Appends the JSON array of their names.
void appendNames(std::string& out, std::span<const Field> fields);

}  // namespace millrace::multilang
