#pragma once

#include <string>

#include "proto/frame.pb.h"
#include "topology/flow/inlet.h"
#include "topology/message/message_parts.h"

// Tuples as the columns of a frame and a blob.
namespace millrace {

// An edge's end at one task.
struct Port {
  uint32_t edge = 0;
  uint32_t task = 0;

  auto operator<=>(const Port& other) const = default;
};

class ColumnWriter {
 public:
  explicit ColumnWriter(proto::Frame& frame) : frame_(frame) {}

  // What `add` would append to the blob.
  size_t sizeOf(const Message& message) const;
  void add(const Passing& tuple, Port port, uint32_t ticket);
  size_t tuples() const { return frame_.flags_size(); }
  size_t blobSize() const { return blob_.size(); }
  // Ends the frame. The caller clears it before the next tuple.
  std::string takeBlob();

 private:
  struct Run {
    Port port;
    uint32_t ticket = 0;
    uint64_t attempt = 0;
    uint64_t parent = 0;

    bool operator==(const Run& other) const = default;
  };
  template <class Part>
  uint32_t addBlock(const Part& part, Part& previous, uint32_t flag);

  proto::Frame& frame_;
  std::string blob_;
  size_t lastBlobSize_ = 0;
  Run run_;
  MessageParts::HeaderPart headers_;
  MessageParts::PropertyPart properties_;
};

// Bodies and blocks are slices of the blob, and nothing is decoded until a bolt reads it.
class ColumnReader {
 public:
  ColumnReader(const proto::Frame& frame, Bytes blob) : frame_(frame), blob_(std::move(blob)) {}

  // Whether the columns agree with each other and with the blob. Nothing else here checks.
  bool isConsistent() const;
  // The next tuple, which is one of that run's.
  Message next(int run, Lineage& lineage);

 private:
  Bytes take(uint32_t size);

  const proto::Frame& frame_;
  Bytes blob_;
  size_t offset_ = 0;
  int tuple_ = 0;
  int block_ = 0;
  MessageParts::HeaderPart headers_;
  MessageParts::PropertyPart properties_;
};

}  // namespace millrace
