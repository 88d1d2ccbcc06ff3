#pragma once

#include <string>
#include <vector>

#include "topology/message/message.h"

namespace millrace::test {

// Makes numbered messages for a topology that cuts them into lines, and accounts for each one by
// what the broker confirms and by what comes out. It takes nothing on the topology's word.
class LineLedger {
 public:
  // How many lines each message has, as a pattern that repeats. A 0 is a message of another
  // JMSType than `lines`, which must come back whole as a dead letter.
  using Shape = std::vector<uint8_t>;

  struct Outcome {
    size_t messages = 0;
    // Of those, how many the broker has confirmed, and how many have given all that they should.
    size_t confirmed = 0;
    size_t finished = 0;
    // Lines and due dead letters, each counted once.
    size_t outputs = 0;
    size_t lostLines = 0;
    size_t duplicates = 0;
    // Repeats whose id is not that of the first copy, and outputs that have another's id.
    size_t wrongIds = 0;
    // Outputs that no message explains.
    size_t strays = 0;
    size_t healthyDeadLetters = 0;
    // Confirmed and unfinished messages that were found in their queue, or were found nowhere.
    size_t held = 0;
    size_t lost = 0;

    bool isClean() const {
      return finished == messages && wrongIds == 0 && strays == 0 && healthyDeadLetters == 0;
    }
  };

  LineLedger(std::string name, Shape shape);

  // The number of the next message is `sent()`.
  Message send();
  void confirm(size_t number) { entries_[number].confirmed = true; }
  void noteLine(const Message& line);
  void noteDeadLetter(const Message& letter);
  // It was still in the source queue.
  void noteHeld(const Message& message);

  size_t sent() const { return entries_.size(); }
  size_t finished() const { return finished_; }
  size_t outputs() const { return counts_.outputs; }
  // The number of the first message that is not finished.
  size_t oldestOpen() const { return oldestOpen_; }
  Outcome outcome() const;

 private:
  struct Entry {
    uint8_t missing = 0;
    bool confirmed = false;
    bool held = false;
    bool deadLettered = false;
  };
  // A line reads `NUMBER.LINE`.
  struct Place {
    size_t number;
    size_t line;
  };

  size_t linesOf(size_t number) const { return shape_[number % shape_.size()]; }
  std::optional<Place> placeOf(std::string_view body) const;
  void noteStray(const Message& message);
  void arrive(Place place, std::string_view id);

  std::string name_;
  Shape shape_;
  // How many outputs come before each place in the shape, and then how many it has in all.
  std::vector<size_t> outputsBefore_{0};
  std::vector<Entry> entries_;
  // For each output, a hash of its id; 0 until it has come.
  std::vector<uint64_t> ids_;
  size_t finished_ = 0;
  size_t oldestOpen_ = 0;
  Outcome counts_;
};

}  // namespace millrace::test
