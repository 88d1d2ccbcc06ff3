#include "formats/json/document.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "formats/characters.h"
#include "formats/document_body.h"
#include "formats/json/scanner.h"
#include "formats/recycled.h"
#include "topology/api/limits.h"
#include "topology/base/text.h"

namespace millrace::json {
namespace {

Error malformed(std::string_view source, size_t offset, std::string_view problem) {
  const std::string_view before = source.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return Error{fmt::format("malformed JSON at line {}, column {}: {}",
                           std::ranges::count(before, '\n') + 1, characterCount(line) + 1,
                           problem)};
}

size_t firstNonUtf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    UChar32 character = 0;
    U8_NEXT(text.data(), at, text.size(), character);
    if (character < 0) return start;
  }
  return text.size();
}

}  // namespace

class Document::Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  Builder(std::vector<Node>& nodes, const rapidjson::InsituStringStream& stream)
      : nodes_(nodes), stream_(stream) {}

  // Set when it stops the reader.
  std::string problem;

  bool Null() { return add(Type::kNull, position() - 4, 4); }
  bool Bool(bool value) {
    const uint32_t size = value ? 4 : 5;
    return add(Type::kBoolean, position() - size, size);
  }
  bool RawNumber(const char* text, uint32_t size, bool /*copy*/) {
    return add(Type::kNumber, offset(text), size);
  }
  bool String(const char* text, uint32_t size, bool /*copy*/) {
    // Escapes shrink a string.
    const bool hadEscapes = offset(text) + size + 1 != position();
    // RapidJSON lets the second half of a surrogate pair stand alone.
    if (hadEscapes && !isUtf8({text, size})) {
      problem = "A string has half of a surrogate pair.";
      return false;
    }
    add(Type::kString, offset(text), size);
    if (hadEscapes) nodes_.back().spelling = Node::Spelling::kDecoded;
    return true;
  }
  bool Key(const char* text, uint32_t size, bool /*copy*/) {
    keyBegin_ = offset(text);
    keySize_ = size;
    return true;
  }
  bool StartObject() { return open(Type::kObject); }
  bool StartArray() { return open(Type::kArray); }
  bool EndObject(uint32_t count) { return EndArray(count); }
  bool EndArray(uint32_t count) {
    Node& node = nodes_[innermost_];
    node.size = position() - node.begin;
    node.memberCount = count;
    innermost_ = std::exchange(node.span, nodes_.size() - innermost_);
    --depth_;
    return true;
  }

 private:
  uint32_t offset(const char* text) const { return text - stream_.head_; }
  uint32_t position() const { return offset(stream_.src_); }

  bool add(Type type, uint32_t begin, uint32_t size) {
    nodes_.emplace_back().set(type, begin, size, keyBegin_, keySize_);
    return true;
  }

  bool open(Type type) {
    if (++depth_ > mostDepth_) {
      problem = fmt::format("It is over {}.", wordingOf(LimitKey::kJsonDepth));
      return false;
    }
    add(type, position() - 1, 0);
    // Until it ends, its span holds the position of its parent.
    nodes_.back().span = std::exchange(innermost_, nodes_.size() - 1);
    return true;
  }

  std::vector<Node>& nodes_;
  const rapidjson::InsituStringStream& stream_;
  uint32_t keyBegin_ = 0;
  uint32_t keySize_ = 0;
  uint32_t innermost_ = 0;
  size_t depth_ = 0;
  const size_t mostDepth_ = most(LimitKey::kJsonDepth);
};

Result<> Document::parse(std::string_view source, BodyType type) {
  if (source.size() > INT32_MAX) return Error{"the JSON is over the limit of 2 GB"};
  if (type != BodyType::kText && !isUtf8(source)) {
    return malformed(source, firstNonUtf8(source), "It is not UTF-8.");
  }
  source_ = source;
  keys_ = source.data();
  decoded_.clear();
  nodes_.clear();
  return scan(source, nodes_) ? Result<>() : parseWithRapidJson(source);
}

Result<> Document::parseWithRapidJson(std::string_view source) {
  source_ = source;
  nodes_.clear();
  if (trim(source).empty()) return {};
  decoded_ = source;
  keys_ = decoded_.data();
  rapidjson::InsituStringStream stream(decoded_.data());
  Builder builder(nodes_, stream);
  const rapidjson::ParseResult result =
      rapidjson::Reader()
          .Parse<rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag>(stream,
                                                                                      builder);
  if (!builder.problem.empty()) return malformed(source, result.Offset(), builder.problem);
  if (!result) return malformed(source, result.Offset(), GetParseError_En(result.Code()));
  if (stream.Tell() != source.size()) return malformed(source, stream.Tell(), "It has a NUL.");
  return {};
}

Result<const Document*> Document::of(const Message& message) {
  if (const Document* known = message.parsed<Document>()) return known;
  if (const auto holds = checkHoldsText(message, "JSON"); !holds) return holds.error();
  Ref<Document> document = recycled<Document>(message.body().size());
  if (const auto read = document->parse(withoutBom(message.body()), message.type()); !read)
    return read.error();
  const Document* parsed = document.get();
  message.setParsed(std::move(document));
  return parsed;
}

std::string_view Document::decoded(const Node& string) const {
  struct Sizer : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Sizer> {
    bool String(const char* /*text*/, uint32_t length, bool /*copy*/) {
      size = length;
      return true;
    }
    uint32_t size = 0;
  };
  if (string.spelling == Node::Spelling::kEscaped) {
    if (decoded_.empty()) decoded_ = source_;
    rapidjson::InsituStringStream stream(decoded_.data() + string.begin - 1);
    Sizer sizer;
    rapidjson::Reader().Parse<rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag>(
        stream, sizer);
    string.size = sizer.size;
    string.spelling = Node::Spelling::kDecoded;
  }
  return {decoded_.data() + string.begin, string.size};
}

}  // namespace millrace::json
