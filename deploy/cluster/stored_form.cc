#include "deploy/cluster/stored_form.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <openssl/evp.h>

#include "deploy/gzip.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

// What the record gains when workers are scaled away.
constexpr size_t kRoomForCounts = size_t{8} << 10;

uint64_t digestOf(std::string_view annex) {
  return hashText(annex, 0) | 1;
}

void attachFiles(Stored& stored, std::string_view bytes) {
  proto::Annex annex;
  if (stored.record.annex_digest() == digestOf(bytes) && annex.ParseFromString(gunzipped(bytes))) {
    stored.record.mutable_files()->swap(*annex.mutable_definition());
    stored.secrets.mutable_files()->swap(*annex.mutable_shipped());
  } else {
    stored.secrets.set_revision(0);
  }
  stored.record.clear_annex_digest();
}

}  // namespace

std::string gzipped(const proto::Record& record) {
  return gzipped(record.SerializeAsString());
}

std::string detachFiles(Stored& stored) {
  proto::Annex annex;
  annex.mutable_definition()->swap(*stored.record.mutable_files());
  annex.mutable_shipped()->swap(*stored.secrets.mutable_files());
  std::string plain;
  {
    // The same files must give the same bytes, so that a rescale leaves the annex alone.
    google::protobuf::io::StringOutputStream sink(&plain);
    google::protobuf::io::CodedOutputStream out(&sink);
    out.SetSerializationDeterministic(true);
    annex.SerializeToCodedStream(&out);
  }
  std::string bytes = gzipped(plain);
  stored.record.set_annex_digest(digestOf(bytes));
  return bytes;
}

Result<Stored> parseStored(const std::string& record, const std::string& secrets,
                           std::string_view annex) {
  Stored stored;
  // No Record begins as gzip does: the first byte would be a field of wire type 7.
  if (!stored.record.ParseFromString(isGzipped(record) ? gunzipped(record) : record) ||
      !stored.secrets.ParseFromString(secrets) || stored.record.size().workers() == 0 ||
      stored.record.size().threads() == 0) {
    return Error{"does not hold a submitted topology"};
  }
  if (stored.record.annex_digest() != 0) attachFiles(stored, annex);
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
  if (bytes + kRoomForCounts <= limit) return {};
  return fmt::format(
      "the topology's files and variables take {} KB when compressed, and {} has room for {} KB; "
      "strip its plug-ins, or put large scripts and data on the hosts, at absolute paths",
      (bytes + 1023) >> 10, store, (limit - kRoomForCounts) >> 10);
}

}  // namespace millrace
