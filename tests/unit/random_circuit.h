#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/random.h"

namespace sluice::test {

/// A circuit's text, with options that feed and stall it.
struct RandomCircuit {
    std::string text;
    std::vector<std::string> options;
};

/// A random graph of CIRCT's units, with rings, memories and values of several widths.
RandomCircuit randomCirct(uint64_t seed);

/// A pattern for `--stall` that is open in at least one cycle.
std::string randomPattern(Random& random);
std::string randomList(Random& random, size_t count, int64_t low, int64_t high);

template <class Items>
const auto& anyOf(Random& random, const Items& items) {
    return std::data(items)[random.below(std::size(items))];
}

} // namespace sluice::test
