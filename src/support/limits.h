#pragma once

#include <cstdint>

/// Bounds on the input, well above real use, so that no file exhausts the memory or the stack.
/// docs/limits.md lists them for users.
namespace sluice::limits {

constexpr uint64_t fileBytes = uint64_t{256} << 20;
constexpr unsigned nesting = 100;
constexpr unsigned integerBits = 16384;
constexpr unsigned tokenBits = 65536;
constexpr unsigned vectorElements = tokenBits / 64;
constexpr uint64_t memoryWords = uint64_t{1} << 27;  ///< of up to 64 bits, over all memories
constexpr uint64_t drainedWords = uint64_t{1} << 26; ///< of an output that has no end
constexpr uint64_t tableCells = uint64_t{1} << 23;
constexpr uint64_t bufferSlots = 65536;
constexpr uint64_t queueEntries = 4096;
constexpr uint64_t banks = 1024;
constexpr uint64_t ports = 65536; ///< of one op
constexpr uint64_t units = 500'000;
constexpr uint64_t signals = 12'000'000;
constexpr uint64_t tokens = uint64_t{1} << 40; ///< on one port

// For one run of GHDL or Yosys, and for all that is kept of their work.
constexpr uint64_t toolSeconds = 120; ///< of CPU time
constexpr uint64_t toolBytes = uint64_t{4} << 30;
constexpr uint64_t cacheBytes = uint64_t{256} << 20;

constexpr uint64_t pausedCycle = uint64_t{1} << 48;
constexpr uint64_t threads = 1024;
// What a page plays: cycles, and cycles times channels.
constexpr uint64_t pageCycles = 20'000;
constexpr uint64_t pageCells = 10'000'000;

} // namespace sluice::limits
