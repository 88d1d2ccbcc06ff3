#include "topology/message/amqp_body.h"

#include <unicode/ucnv.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/message/amqp_message.h"
#include "topology/message/amqp_values.h"

namespace millrace::amqp {
namespace {

struct MediaType {
  explicit MediaType(std::string_view contentType) {
    std::string text(contentType);
    std::erase_if(text, [](char character) { return character == ' ' || character == '"'; });
    for (char& character : text) character = static_cast<char>(std::tolower(character & 0x7f));
    name = text.substr(0, text.find(';'));
    constexpr std::string_view kCharset = ";charset=";
    if (const size_t at = text.find(kCharset); at != std::string::npos) {
      charset = text.substr(at + kCharset.size());
      charset.resize(std::min(charset.size(), charset.find(';')));
    }
  }

  bool isTextual() const {
    constexpr std::string_view kApplication = "application/";
    if (!name.starts_with(kApplication)) return name.starts_with("text/");
    const std::string_view kind = std::string_view(name).substr(kApplication.size());
    return kind == "xml" || kind == "xml-dtd" || kind == "json" || kind == "javascript" ||
           kind == "ecmascript" || kind.ends_with("+xml") || kind.ends_with("+json");
  }

  std::string name;
  std::string charset;
};

// Unset unless the bytes are text in that character set.
Bytes asUtf8(const Bytes& bytes, const std::string& charset) {
  if (charset.empty() || charset == "utf-8") return isUtf8(bytes) ? bytes : Bytes();
  constexpr size_t kMostGrowth = 4;
  if (bytes.size() > INT32_MAX / kMostGrowth) return {};
  std::string text(bytes.size() * kMostGrowth, '\0');
  UErrorCode error = U_ZERO_ERROR;
  const int32_t size = ucnv_convert("UTF-8", charset.c_str(), text.data(), text.size(),
                                    bytes.data(), bytes.size(), &error);
  return U_FAILURE(error) ? Bytes() : Bytes::copy({text.data(), static_cast<size_t>(size)});
}

// Several data sections as one run of bytes, or several sequences as one list.
Bytes joinSections(const Sections& sections) {
  std::string joined;
  Writer writer(joined);
  const bool isList = sections.bodyCode == kSequenceSection;
  if (isList) writer.open(kList8);
  uint32_t count = 0;
  std::string_view rest = sections.tail;
  SectionCode code = kHeaderSection;
  for (Item content; nextSection(rest, code, content) && code == sections.bodyCode;) {
    writer.raw(content.content);
    count += content.count;
  }
  if (isList) writer.close(0, count);
  return Bytes::adopt(std::move(joined));
}

ReadBody readValueBody(const Item& value, const Bytes& wire, std::optional<BodyType> claimed) {
  if (value.isNull()) {
    return {Bytes::literal(""), {claimed.value_or(BodyType::kText), Framing::kNullValue}};
  }
  if (claimed != BodyType::kObject) {
    if (value.isString()) return {wire.slice(value.content), {BodyType::kText}};
    if (value.isBinary()) {
      return {wire.slice(value.content), {BodyType::kBytes, Framing::kBinaryValue}};
    }
    if (isMapOfNames(value)) return {wire.slice(value.encoded), {BodyType::kMap}};
    if (value.isList()) return {wire.slice(value.encoded), {BodyType::kStream, Framing::kValue}};
  }
  return {wire.slice(value.encoded), {BodyType::kObject, Framing::kValue}};
}

ReadBody readDataBody(Bytes data, std::optional<BodyType> claimed, std::string_view contentType) {
  if (claimed == BodyType::kBytes) return {std::move(data), {BodyType::kBytes}};
  const MediaType media(contentType);
  if (claimed ? claimed == BodyType::kObject : media.name == kJavaObjectType) {
    return {std::move(data), {BodyType::kObject}};
  }
  if (claimed == BodyType::kText || media.isTextual()) {
    if (Bytes text = asUtf8(data, media.charset); text.isSet()) {
      const bool converted = text.data() != data.data();
      return {std::move(text), {BodyType::kText, Framing::kData, false, converted}};
    }
  }
  return {std::move(data), {BodyType::kBytes}};
}

ReadBody readAbsentBody(std::optional<BodyType> claimed, std::string_view contentType) {
  ReadBody body = readDataBody(Bytes::literal(""), claimed, contentType);
  body.form = {claimed.value_or(body.form.type), Framing::kAbsent};
  return body;
}

ReadBody readAnyBody(const Sections& sections, const Bytes& wire, std::optional<BodyType> claimed,
                     std::string_view contentType) {
  const Item& first = sections.body;
  if (sections.bodyCount == 0) return readAbsentBody(claimed, contentType);
  if (sections.bodyCode == kValueSection) return readValueBody(first, wire, claimed);
  const bool isData = sections.bodyCode == kDataSection;
  Bytes bytes = sections.bodyCount > 1 ? joinSections(sections)
                                       : wire.slice(isData ? first.content : first.encoded);
  if (isData) return readDataBody(std::move(bytes), claimed, contentType);
  return {
      std::move(bytes),
      {claimed == BodyType::kObject ? BodyType::kObject : BodyType::kStream, Framing::kSequence}};
}

}  // namespace

ReadBody readBody(const Sections& sections, const Bytes& wire, std::optional<BodyType> claimed,
                  std::string_view contentType) {
  ReadBody body = readAnyBody(sections, wire, claimed, contentType);
  body.form.unannotated = !claimed;
  body.form.verbatim |= sections.bodyCount > 1 || sections.hasFooter;
  if (body.form.verbatim) body.bytes = VerbatimBody{body.bytes, sections.tail}.pack();
  return body;
}

}  // namespace millrace::amqp
