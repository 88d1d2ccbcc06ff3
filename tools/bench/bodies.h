#pragma once

#include <cstdint>
#include <string>

// The workloads' inputs. Each is of about `size` bytes, and each seed gives another. All but the
// prose are lists of items, of which one in ten is late.
namespace millrace::bench {

std::string lines(size_t size, uint64_t seed);
std::string bracketedText(size_t size, uint64_t seed);
std::string plainXml(size_t size, uint64_t seed);
std::string plainJson(size_t size, uint64_t seed);
// How many items each of those four has.
size_t itemCount(size_t size);

// An indented SOAP envelope, twelve levels deep, in three namespaces.
std::string deepXml(size_t size, uint64_t seed);
// Twelve attributes an item, in no order.
std::string attributeXml(size_t size, uint64_t seed);
// Indented, with escapes and characters of two to four bytes.
std::string escapedJson(size_t size, uint64_t seed);

// Of 10,000 words, the nth comes about once in n.
std::string prose(size_t size, uint64_t seed);
// Four words in five are the same one, and the others hardly repeat.
std::string skewedProse(size_t size, uint64_t seed);

}  // namespace millrace::bench
