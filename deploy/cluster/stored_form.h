#pragma once

#include "deploy/scheduler.h"

// A record and its secrets as bytes. A cluster's store is small, so there the record is gzipped.
namespace millrace {

std::string gzipped(const proto::Record& record);
// Takes the files out of both, and gives them as a gzipped Annex.
std::string detachFiles(Stored& stored);
// The record may be gzipped. The version is left empty. If the record has an annex and this is
// another, an update is half done: then there are no files, and the secrets are of revision 0.
Result<Stored> parseStored(const std::string& record, const std::string& secrets,
                           std::string_view annex = {});

std::string toBase64(std::string_view bytes);
// Empty if it is not base64.
std::string fromBase64(std::string_view text);

// Why so many bytes don't fit in `store`; empty if they do. It leaves room for the counts that the
// record gains when workers are scaled away.
std::string objectionToSize(size_t bytes, size_t limit, std::string_view store);

}  // namespace millrace
