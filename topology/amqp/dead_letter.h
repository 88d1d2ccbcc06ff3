#pragma once

#include "topology/amqp/consumer.h"
#include "topology/amqp/publisher.h"

// What a dead letter on a broker has beyond the properties that `deadLetterOf` gives it.
namespace millrace::amqp {

// Stands for a delivery that could not be decoded: a bytes message that holds all of it.
Message undecodable(const Bytes& wire);

// The message, or else its stand-in, with the reason in `Headers::failure`.
Message decodeOrWrap(const Consumer& consumer, const Bytes& wire);

// The letter notes where it came from, and does not expire.
Parcel letterParcel(Message letter, const Destination& origin);

// When it became a letter, in milliseconds since the epoch; 0 if it does not say.
int64_t timeOf(const Message& letter);

// A short name that stays the same while the letter lies in its queue, since it may have no id.
std::string handleOf(const Message& letter);

// The same letter, to be put at the back of its queue.
Parcel copyOf(Message letter);

// The queue that the letter came from, if it says.
std::optional<Destination> originOf(const Message& letter);

// The message as it was before it became a letter, but that it no longer expires.
Parcel originalOf(Message letter);

}  // namespace millrace::amqp
