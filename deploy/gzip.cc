#include "deploy/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace millrace {
namespace {

constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
constexpr size_t kLargestOutput = size_t{256} << 20;

// Empty unless the stream ends well.
std::string pump(z_stream& stream, std::string_view input, int (*step)(z_stream*, int), int flush) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  std::string output;
  std::array<char, size_t{16} << 10> piece;
  int state = Z_OK;
  while (state == Z_OK && output.size() <= kLargestOutput) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    state = step(&stream, flush);
    output.append(piece.data(), piece.size() - stream.avail_out);
  }
  return state == Z_STREAM_END ? output : std::string();
}

}  // namespace

std::string gzipped(std::string_view plain) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed = pump(stream, plain, deflate, Z_FINISH);
  deflateEnd(&stream);
  return packed;
}

bool isGzipped(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b");
}

std::string gunzipped(std::string_view bytes) {
  z_stream stream{};
  inflateInit2(&stream, kWindowWithGzipHeader);
  std::string plain = pump(stream, bytes, inflate, Z_NO_FLUSH);
  inflateEnd(&stream);
  return plain;
}

}  // namespace millrace
