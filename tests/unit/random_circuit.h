#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "sluice/random.h"

namespace sluice::test {

/// A circuit's text, with options that feed and stall it.
struct RandomCircuit {
    std::string text;
    std::vector<std::string> options;
};

/// A random graph of CIRCT's units, with rings, memories and values of several widths.
RandomCircuit randomCirct(uint64_t seed);

/// The same with loops too, but only of units that have a rule in token order.
RandomCircuit randomWithRules(uint64_t seed);

/// The same for Dynamatic, with loops through `ready` too.
RandomCircuit randomDynamatic(uint64_t seed);

/// Gives a circuit so many tokens, and stalls that do not repeat soon.
RandomCircuit lengthened(RandomCircuit circuit, size_t tokens, uint64_t seed);

/// Writes a function of two arguments and two results, one unit after another.
class Generator {
public:
    /// `bracketed` types are written as in `<i32>`.
    Generator(uint64_t seed, bool bracketed);
    virtual ~Generator() = default;

protected:
    RandomCircuit generate(std::string_view terminator);
    /// Adds some ops, and gives a value that they make.
    virtual std::string makeUnit() = 0;
    /// One of the latest values.
    std::string value();

    /// Adds an op. In `form`, `{T}` is the type of the channels, and `{W}` that of their data.
    template <class... Args>
    std::string add(int results, std::string_view form, const Args&... args) {
        std::string name = fmt::format("%v{}", count_++);
        body_ += fmt::format(
            "{}:{} = {}\n", name, results,
            fmt::format(fmt::runtime(form), args..., fmt::arg("T", type_), fmt::arg("W", word_)));
        return name;
    }

    Random random_;
    std::string word_;
    std::string type_;
    std::string body_;
    std::vector<std::string> values_{"%a", "%b"};
    int count_ = 0;
};

/// A pattern for `--stall` that is open in at least one cycle.
std::string randomPattern(Random& random);
std::string randomList(Random& random, size_t count, int64_t low, int64_t high);

template <class Items>
const auto& anyOf(Random& random, const Items& items) {
    return std::data(items)[random.below(std::size(items))];
}

} // namespace sluice::test
