#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif

#include <fmt/core.h>
#include <openssl/evp.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <unordered_map>

#include "topology/base/text.h"
#include "topology/base/utf16.h"
#include "topology/message/header_list.h"
#include "topology/message/json_line.h"
#include "topology/message/json_line_types.h"

namespace millrace {
namespace {

// The last four are what `try` adds to its output, which can then be fed back in.
enum class Part : uint8_t {
  kType,
  kHeaders,
  kProperties,
  kBody,
  kBase64,
  kStream,
  kError,
  kFrom,
  kTo
};
constexpr std::array<std::string_view, 9> kParts{
    "type", "headers", "properties", "body", "body_base64", "stream", "error", "from", "to"};

template <size_t Count>
Result<size_t> choose(std::string_view given, const std::array<std::string_view, Count>& names) {
  const auto* found = std::ranges::find(names, given);
  if (found == names.end()) {
    found =
        std::ranges::find_if(names, [&](std::string_view name) { return sameKey(name, given); });
  }
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  const std::vector<std::string> all(names.begin(), names.end());
  return Error{fmt::format("\"{}\"; {}", excerpt(given, 60), suggestion(given, all))};
}

Result<Bytes> decodeBase64(std::string_view given) {
  std::string text(given);
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
  const size_t digits = text.find_last_not_of('=') + 1;
  text.resize(digits);
  const bool padsWithin = text.find('=') != std::string::npos;
  text.resize((digits + 3) / 4 * 4, '=');
  char* data = nullptr;
  const Bytes decoded = Bytes::allocate(text.size() / 4 * 3, data);
  if (padsWithin || digits % 4 == 1 || text.size() > INT_MAX ||
      EVP_DecodeBlock(reinterpret_cast<uint8_t*>(data), reinterpret_cast<uint8_t*>(text.data()),
                      static_cast<int>(text.size())) < 0) {
    return Error{"\"body_base64\" is not valid base64"};
  }
  return decoded.slice({data, digits * 3 / 4});
}

// Gathers entries, of which a later one replaces an earlier one of the same name.
class EntryList {
 public:
  void set(Bytes name, Value value) {
    constexpr size_t kUsualCount = 8;
    constexpr size_t kMostSearched = 32;
    if (entries_.empty()) entries_.reserve(kUsualCount);
    if (entries_.size() < kMostSearched) return setEntry(entries_, name, std::move(value));
    for (size_t i = positions_.size(); i < entries_.size(); ++i) positions_[entries_[i].name] = i;
    if (const auto found = positions_.find(name); found != positions_.end()) {
      entries_[found->second].value = std::move(value);
    } else {
      entries_.push_back({std::move(name), std::move(value)});
    }
  }
  Entries& entries() { return entries_; }

 private:
  Entries entries_;
  std::unordered_map<std::string_view, size_t> positions_;
};

// Parses a copy of the line in place, so that every text of the message is a slice of one buffer.
class LineReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, LineReader> {
 public:
  Result<Message> read(std::string_view line) {
    // RapidJSON scans sixteen bytes at a time.
    constexpr size_t kPadding = 16;
    char* data = nullptr;
    buffer_ = Bytes::allocate(line.size() + kPadding, data);
    std::memset(std::copy(line.begin(), line.end(), data), 0, kPadding);
    rapidjson::InsituStringStream stream(data);
    constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
    thread_local rapidjson::Reader reader;
    const rapidjson::ParseResult result = reader.Parse<kFlags>(stream, *this);
    if (!error_.empty()) return Error{std::move(error_)};
    if (result.Code() == rapidjson::kParseErrorDocumentRootNotSingular &&
        trim(line).find('\r') != std::string_view::npos) {
      return Error{"its lines end in CR alone; save it with LF or CRLF"};
    }
    if (!result) {
      return Error{fmt::format("not valid JSON at column {}: {}", result.Offset() + 1,
                               GetParseError_En(result.Code()))};
    }
    if (stream.Tell() < line.size()) return Error{"not valid JSON: it has a NUL character"};
    return finish();
  }

  bool Null() { return add({}); }
  bool Bool(bool value) { return add(Value::boolean(value)); }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return checkText({text, size}) && add(Value::string(buffer_.slice({text, size})));
  }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    std::string_view digits(text, size);
    // Some writers give every number a point.
    if (part_ == Part::kHeaders && digits.ends_with(".0")) digits.remove_suffix(2);
    const std::optional<Value> number = depth_ == 1 ? std::nullopt : jsonNumber(digits);
    return number ? add(*number) : String(text, size, false);
  }

  bool Key(const char* text, size_t size, bool /*copy*/) {
    key_ = {text, size};
    if (depth_ > 1) return checkText(key_);
    const Result<size_t> part = choose(key_, kParts);
    if (!part) return refuse("unknown key " + part.error().message);
    part_ = static_cast<Part>(*part);
    if (seen_[*part] || (isBody() && (seen(Part::kBody) || seen(Part::kBase64)))) {
      return refuse(fmt::format("\"{}\" is given twice", isBody() ? "body" : key_));
    }
    return seen_[*part] = true;
  }

  bool StartObject() { return open(BodyType::kMap); }
  bool StartArray() { return open(BodyType::kStream); }
  bool EndObject(size_t /*members*/) { return --depth_ >= 0; }
  bool EndArray(size_t /*items*/) { return --depth_ >= 0; }

 private:
  bool seen(Part part) const { return seen_[static_cast<size_t>(part)]; }
  bool isBody() const { return part_ == Part::kBody || part_ == Part::kBase64; }
  bool takesObject() const { return part_ == Part::kHeaders || part_ == Part::kProperties; }

  bool refuse(std::string why) {
    error_ = std::move(why);
    return false;
  }
  bool refuseShape() {
    if (depth_ == 0) return refuse(R"(expected a JSON object, such as {"body": "text"})");
    return refuse(fmt::format("\"{}\" must be {}", excerpt(key_, 60),
                              depth_ > 1      ? "a string, a number, a boolean or null"
                              : takesObject() ? "an object"
                                              : "a string"));
  }
  bool checkText(std::string_view text) {
    return isUtf8(text) || refuse("not UTF-8; save it as that, or give bytes as \"body_base64\"");
  }

  bool open(BodyType shape) {
    if (depth_ == 1 && part_ == Part::kBody) {
      shape_ = shape;
    } else if (depth_ > 1 && part_ == Part::kBody) {
      return refuse("a map's entries can't be nested; give a JSON document as a string");
    } else if (shape != BodyType::kMap || depth_ > 1 || (depth_ == 1 && !takesObject())) {
      return refuseShape();
    }
    ++depth_;
    return true;
  }

  bool add(Value value) {
    if (depth_ == 0) return refuseShape();
    if (depth_ == 1) return addPart(value);
    if (part_ == Part::kHeaders) {
      const Result<> set = restoreHeader(message_, key_, value);
      return set || refuse(set.error().message);
    }
    if (part_ == Part::kBody && shape_ == BodyType::kStream) {
      values_.push_back(std::move(value));
    } else {
      (part_ == Part::kBody ? map_ : properties_).set(buffer_.slice(key_), std::move(value));
    }
    return true;
  }

  bool addPart(const Value& value) {
    if (value.kind() == Value::Kind::kNull) {
      seen_[static_cast<size_t>(part_)] = false;
      return true;
    }
    if (value.kind() != Value::Kind::kString || takesObject()) return refuseShape();
    if (part_ == Part::kType) {
      const Result<size_t> type = choose(value.asBytes(), kJsonLineTypes);
      if (!type) return refuse("unknown type " + type.error().message);
      type_ = static_cast<BodyType>(*type);
    } else if (isBody()) {
      body_ = value.asBytes();
      shape_ = part_ == Part::kBody ? BodyType::kText : BodyType::kBytes;
    }
    return true;
  }

  Result<Message> finish() {
    if (!properties_.entries().empty())
      message_.editProperties() = std::move(properties_.entries());
    const BodyType type = type_.value_or(shape_.value_or(BodyType::kText));
    const BodyType shape = shape_.value_or(type);
    const auto isNested = [](BodyType t) { return t == BodyType::kMap || t == BodyType::kStream; };
    if (shape == BodyType::kBytes) {
      Result<Bytes> decoded = decodeBase64(body_);
      if (!decoded) return decoded.error();
      body_ = *std::move(decoded);
      if (type == BodyType::kText && !isUtf8(body_)) {
        return Error{R"("body_base64" is not UTF-8 text; give "type": "bytes")"};
      }
    } else if ((isNested(type) || isNested(shape)) && type != shape) {
      return Error{fmt::format("the \"body\" of a {} message must be {}",
                               kJsonLineTypes.at(static_cast<size_t>(type)),
                               type == BodyType::kMap      ? "an object"
                               : type == BodyType::kStream ? "an array"
                                                           : "a string")};
    }
    if (type == BodyType::kNone && !body_.empty()) return Error{"type \"none\" takes no body"};
    if (shape == BodyType::kMap) {
      message_.setMap(map_.entries());
    } else if (shape == BodyType::kStream) {
      message_.setStream(values_);
    } else {
      message_.setBody(std::move(body_), type);
    }
    return std::move(message_);
  }

  Bytes buffer_;
  int depth_ = 0;
  Part part_ = Part::kType;
  std::array<bool, kParts.size()> seen_{};
  std::string_view key_;
  std::string error_;

  Message message_;
  EntryList properties_;
  std::optional<BodyType> type_;
  // The type that the body's own form suggests.
  std::optional<BodyType> shape_;
  Bytes body_ = Bytes::literal("");
  EntryList map_;
  std::vector<Value> values_;
};

}  // namespace

std::optional<Value> jsonNumber(std::string_view digits) {
  if (const auto whole = parseNumber<int64_t>(digits)) {
    const bool small = *whole >= INT32_MIN && *whole <= INT32_MAX;
    return Value::integer(*whole, small ? Value::Kind::kInt : Value::Kind::kLong);
  }
  const auto real = parseNumber<double>(digits);
  if (!real || digits.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
  return Value::real(*real);
}

Result<Message> parseJsonLine(std::string_view line) {
  if (line.size() > INT_MAX) return Error{"the line is longer than 2 GB"};
  if (isMarkedUtf16(line)) return Error{"this is UTF-16; save it as UTF-8"};
  return LineReader().read(withoutBom(line));
}

}  // namespace millrace
