#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>

namespace sluice::units {

/// A set of serial numbers that lie within `64 * words` of each other, as bits in a ring. `words`
/// is a power of two. With one word, all of this is a few instructions.
template <size_t words>
struct SerialSet {
    uint64_t word[words];

    bool any() const { return std::ranges::any_of(word, std::identity()); }
    bool has(uint64_t serial) const { return word[serial / 64 % words] >> (serial % 64) & 1; }
    void insert(uint64_t serial) { word[serial / 64 % words] |= uint64_t{1} << (serial % 64); }
    void erase(uint64_t serial) { word[serial / 64 % words] &= ~(uint64_t{1} << (serial % 64)); }

    SerialSet operator|(const SerialSet& other) const { return with(other, std::bit_or()); }
    SerialSet operator&(const SerialSet& other) const { return with(other, std::bit_and()); }

    /// The lowest member. There must be one, and none below `floor`.
    uint64_t first(uint64_t floor) const {
        while (words > 1 && from(floor) == 0)
            floor += 64;
        return floor + static_cast<unsigned>(__builtin_ctzll(from(floor)));
    }
    uint64_t takeFirst(uint64_t floor) {
        const uint64_t serial = first(floor);
        erase(serial);
        return serial;
    }

    /// 1 more than the highest member below `end`, or at most `floor` if there is none from there
    /// on.
    int64_t endBelow(int64_t end, int64_t floor) const {
        while (words > 1 && end - 64 > floor && from(end - 64) == 0)
            end -= 64;
        return end - std::countl_zero(from(end - 64));
    }

private:
    /// The bits of 64 serial numbers.
    uint64_t from(uint64_t serial) const {
        if constexpr (words == 1)
            return std::rotr(word[0], static_cast<int>(serial % 64));
        const size_t i = serial / 64;
        return word[i % words] >> (serial % 64) | word[(i + 1) % words] << 1 << (63 - serial % 64);
    }

    template <class Combine>
    SerialSet with(const SerialSet& other, Combine combine) const {
        SerialSet result{};
        for (size_t i = 0; i < words; ++i)
            result.word[i] = combine(word[i], other.word[i]);
        return result;
    }
};

} // namespace sluice::units
