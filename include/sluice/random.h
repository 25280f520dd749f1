#pragma once

#include <cstdint>
#include <string_view>

namespace sluice {

/// The generator behind `--seed`, which is SplitMix64. The standard distributions differ between
/// libraries, and a seed must give the same run everywhere.
class Random {
public:
    struct Round {
        unsigned shift;
        uint64_t factor;
    };
    static constexpr uint64_t stride = 0x9E3779B97F4A7C15;
    static constexpr Round rounds[] = {{30, 0xBF58476D1CE4E5B9}, {27, 0x94D049BB133111EB}};

    /// Scatters the bits of a word into its upper half.
    static constexpr uint64_t mix(uint64_t x) {
        for (const Round round : rounds)
            x = (x ^ (x >> round.shift)) * round.factor;
        return x;
    }
    /// Scatters the bits of a word.
    static constexpr uint64_t scramble(uint64_t x) {
        x = mix(x);
        return x ^ (x >> 31);
    }

    /// Each `topic` has a sequence of its own, so that adding one input does not change the rest.
    explicit Random(uint64_t seed, std::string_view topic = {}) : state_(scramble(seed)) {
        for (const char c : topic)
            state_ = scramble(state_ + static_cast<unsigned char>(c));
    }

    uint64_t next() { return scramble(state_ += stride); }
    /// From 0 to `count` - 1.
    uint64_t below(uint64_t count) { return next() % count; }
    /// From `low` to `high`, both included.
    int64_t between(int64_t low, int64_t high) {
        const uint64_t count = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
        return static_cast<int64_t>(static_cast<uint64_t>(low) + (count ? below(count) : next()));
    }
    bool oneIn(uint64_t count) { return below(count) == 0; }
    /// From 0 up to 1.
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

private:
    uint64_t state_;
};

} // namespace sluice
