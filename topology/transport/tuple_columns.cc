#include "topology/transport/tuple_columns.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "topology/tracking/tree.h"

namespace millrace {
namespace {

// A tuple's flags. The low byte is its body's form.
constexpr uint32_t kLast = 1 << 8;
constexpr uint32_t kDerived = 1 << 9;
constexpr uint32_t kStable = 1 << 10;
constexpr uint32_t kAlone = 1 << 11;
// A block follows, in place of the previous tuple's. An empty one means none.
constexpr uint32_t kNewHeaders = 1 << 12;
constexpr uint32_t kNewProperties = 1 << 13;

template <class Column>
uint64_t sumOf(const Column& column) {
  return std::accumulate(column.begin(), column.end(), uint64_t{0});
}

template <class Part>
size_t blockSize(const Part& part, const Part& previous) {
  return part == previous || !part ? 0 : MessageParts::encode(*part).size();
}

}  // namespace

size_t ColumnWriter::sizeOf(const Message& message) const {
  return message.body().size() + blockSize(MessageParts::headers(message), headers_) +
         blockSize(MessageParts::properties(message), properties_);
}

template <class Part>
uint32_t ColumnWriter::addBlock(const Part& part, Part& previous, uint32_t flag) {
  if (part == previous) return 0;
  previous = part;
  const std::string_view encoded = part ? MessageParts::encode(*part) : std::string_view();
  frame_.add_block_size(encoded.size());
  blob_.append(encoded);
  return flag;
}

void ColumnWriter::add(const Passing& tuple, Port port, uint32_t ticket) {
  const Lineage& lineage = tuple.lineage;
  const Run run{port, ticket, lineage.attempt, lineage.parent};
  if (tuples() == 0) blob_.reserve(lastBlobSize_);
  if (tuples() > 0 && run == run_) {
    ++*frame_.mutable_run_length()->rbegin();
  } else {
    run_ = run;
    frame_.add_run_length(1);
    frame_.add_run_edge(port.edge);
    frame_.add_run_task(port.task);
    frame_.add_run_ticket(ticket);
    frame_.add_run_attempt(lineage.attempt);
    frame_.add_run_parent(lineage.parent);
    frame_.add_run_epoch(tuple.tree->epoch);
  }
  const MessageParts::Body body = MessageParts::body(tuple.message);
  uint32_t flags = body.form | (lineage.last ? kLast : 0) | (lineage.derived ? kDerived : 0) |
                   (lineage.stable ? kStable : 0) | (lineage.alone ? kAlone : 0);
  flags |= addBlock(MessageParts::headers(tuple.message), headers_, kNewHeaders);
  flags |= addBlock(MessageParts::properties(tuple.message), properties_, kNewProperties);
  blob_.append(body.bytes);
  frame_.add_id(lineage.id.high);
  frame_.add_id(lineage.id.low);
  frame_.add_ordinal(lineage.ordinal);
  frame_.add_flags(flags);
  frame_.add_body_size(body.bytes.size());
}

std::string ColumnWriter::takeBlob() {
  constexpr size_t kMostReserved = 256 << 10;
  headers_ = {};
  properties_ = {};
  if (!blob_.empty()) lastBlobSize_ = std::min(blob_.size() + blob_.size() / 8, kMostReserved);
  return std::exchange(blob_, {});
}

bool ColumnReader::isConsistent() const {
  const int runs = frame_.run_length_size();
  const int tuples = frame_.flags_size();
  int blocks = 0;
  for (const uint32_t flags : frame_.flags()) {
    blocks += ((flags & kNewHeaders) != 0 ? 1 : 0) + ((flags & kNewProperties) != 0 ? 1 : 0);
  }
  return frame_.run_edge_size() == runs && frame_.run_task_size() == runs &&
         frame_.run_ticket_size() == runs && frame_.run_attempt_size() == runs &&
         frame_.run_parent_size() == runs && frame_.run_epoch_size() == runs &&
         frame_.id_size() == 2 * tuples && frame_.ordinal_size() == tuples &&
         frame_.body_size_size() == tuples && frame_.block_size_size() == blocks &&
         sumOf(frame_.run_length()) == static_cast<uint64_t>(tuples) &&
         sumOf(frame_.body_size()) + sumOf(frame_.block_size()) == blob_.size();
}

Bytes ColumnReader::take(uint32_t size) {
  return blob_.slice({blob_.data() + std::exchange(offset_, offset_ + size), size});
}

Message ColumnReader::next(int run, Lineage& lineage) {
  const int tuple = tuple_++;
  const uint32_t flags = frame_.flags(tuple);
  lineage = {.id = {frame_.id(2 * tuple), frame_.id(2 * tuple + 1)},
             .attempt = frame_.run_attempt(run),
             .parent = frame_.run_parent(run),
             .ordinal = frame_.ordinal(tuple),
             .last = (flags & kLast) != 0,
             .derived = (flags & kDerived) != 0,
             .stable = (flags & kStable) != 0,
             .alone = (flags & kAlone) != 0};
  if ((flags & kNewHeaders) != 0) {
    const uint32_t size = frame_.block_size(block_++);
    headers_ = size > 0 ? MessageParts::headersFrom(take(size)) : MessageParts::HeaderPart();
  }
  if ((flags & kNewProperties) != 0) {
    const uint32_t size = frame_.block_size(block_++);
    properties_ =
        size > 0 ? MessageParts::propertiesFrom(take(size)) : MessageParts::PropertyPart();
  }
  return MessageParts::assemble(headers_, properties_, take(frame_.body_size(tuple)),
                                static_cast<uint8_t>(flags));
}

}  // namespace millrace
