#include "deploy/cluster/stored_form.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace millrace {
namespace {

constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
// No Record begins so: the first byte would be a field of wire type 7.
constexpr std::string_view kGzipMark = "\x1f\x8b";
constexpr size_t kLargestRecord = size_t{256} << 20;

// Empty unless the stream ends well.
std::string pump(z_stream& stream, std::string_view input, int (*step)(z_stream*, int), int flush) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  std::string output;
  std::array<char, size_t{16} << 10> piece;
  int state = Z_OK;
  while (state == Z_OK && output.size() <= kLargestRecord) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    state = step(&stream, flush);
    output.append(piece.data(), piece.size() - stream.avail_out);
  }
  return state == Z_STREAM_END ? output : std::string();
}

std::string gunzipped(std::string_view bytes) {
  z_stream stream{};
  inflateInit2(&stream, kWindowWithGzipHeader);
  std::string plain = pump(stream, bytes, inflate, Z_NO_FLUSH);
  inflateEnd(&stream);
  return plain;
}

}  // namespace

std::string gzipped(const proto::Record& record) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed = pump(stream, record.SerializeAsString(), deflate, Z_FINISH);
  deflateEnd(&stream);
  return packed;
}

Result<Stored> parseStored(const std::string& record, const std::string& secrets) {
  Stored stored;
  if (!stored.record.ParseFromString(record.starts_with(kGzipMark) ? gunzipped(record) : record) ||
      !stored.secrets.ParseFromString(secrets) || stored.record.size().workers() == 0 ||
      stored.record.size().threads() == 0) {
    return Error{"does not hold a submitted topology"};
  }
  return stored;
}

std::string toBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()),
                  reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::string fromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<uint8_t*>(bytes.data()),
                      reinterpret_cast<const uint8_t*>(text.data()), static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  bytes.resize(std::max(size - padding, 0));
  return bytes;
}

std::string objectionToSize(size_t bytes, size_t limit, std::string_view store) {
  constexpr size_t kRoomForCounts = size_t{8} << 10;
  if (bytes + kRoomForCounts <= limit) return {};
  return fmt::format(
      "the topology's files and variables take {} KB when compressed, and {} has room for {} KB; "
      "split it into several topologies",
      (bytes + 1023) >> 10, store, (limit - kRoomForCounts) >> 10);
}

}  // namespace millrace
