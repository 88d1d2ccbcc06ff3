#pragma once

#include "deploy/scheduler.h"

// A record and its secrets as bytes. A cluster's store is small, so there the record is gzipped.
namespace millrace {

std::string gzipped(const proto::Record& record);
// The record may be gzipped. The version is left empty.
Result<Stored> parseStored(const std::string& record, const std::string& secrets);

std::string toBase64(std::string_view bytes);
// Empty if it is not base64.
std::string fromBase64(std::string_view text);

// Why so many bytes don't fit in `store`; empty if they do. It leaves room for the counts that the
// record gains when workers are scaled away.
std::string objectionToSize(size_t bytes, size_t limit, std::string_view store);

}  // namespace millrace
