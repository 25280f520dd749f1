#pragma once

// Sets of small numbers as bits: a plain `uint64_t`, or several of them with the same operations.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>

namespace sluice::units::masks {

/// `words` is even.
template <size_t words>
struct Wide {
    uint64_t word[words];

    explicit operator bool() const { return std::ranges::any_of(word, std::identity()); }
    Wide operator~() const {
        return with(*this, [](uint64_t own, uint64_t /*same*/) { return ~own; });
    }
    Wide operator&(const Wide& other) const { return with(other, std::bit_and()); }
    Wide operator|(const Wide& other) const { return with(other, std::bit_or()); }
    Wide& operator&=(const Wide& other) { return *this = *this & other; }
    Wide& operator|=(const Wide& other) { return *this = *this | other; }

private:
    template <class Combine>
    Wide with(const Wide& other, Combine combine) const {
        Wide result{};
        std::ranges::transform(word, other.word, result.word, combine);
        return result;
    }
};

/// The numbers below this one.
template <class Mask>
Mask below(uint64_t number) {
    if constexpr (std::is_integral_v<Mask>) {
        return (Mask{1} << number) - 1;
    } else {
        Mask mask{};
        std::fill_n(mask.word, number / 64, UINT64_MAX);
        mask.word[number / 64] = below<uint64_t>(number % 64);
        return mask;
    }
}

template <class Mask>
Mask only(uint64_t number) {
    if constexpr (std::is_integral_v<Mask>) {
        return Mask{1} << number;
    } else {
        Mask mask{};
        mask.word[number / 64] = only<uint64_t>(number % 64);
        return mask;
    }
}

/// The lowest member, and the highest. There must be one.
inline uint64_t first(uint64_t mask) {
    return static_cast<unsigned>(__builtin_ctzll(mask));
}
inline uint64_t last(uint64_t mask) {
    return static_cast<unsigned>(__builtin_clzll(mask)) ^ 63U;
}
template <size_t words>
uint64_t first(const Wide<words>& mask) {
    size_t i = 0;
    while (i + 1 < words && mask.word[i] == 0)
        ++i;
    return 64 * i + first(mask.word[i]);
}
template <size_t words>
uint64_t last(const Wide<words>& mask) {
    size_t i = words - 1;
    while (i > 0 && mask.word[i] == 0)
        --i;
    return 64 * i + last(mask.word[i]);
}

/// The set of the lowest member alone, if there is one.
inline uint64_t lowest(uint64_t mask) {
    return mask & (0 - mask);
}
template <size_t words>
Wide<words> lowest(const Wide<words>& mask) {
    return mask ? only<Wide<words>>(first(mask)) : mask;
}

inline void dropLowest(uint64_t& mask) {
    mask &= mask - 1;
}
template <size_t words>
void dropLowest(Wide<words>& mask) {
    mask &= ~lowest(mask);
}

/// Drops the lower half of the numbers, and moves the others down in their place.
inline void dropHalf(uint64_t& mask) {
    mask >>= 32;
}
template <size_t words>
void dropHalf(Wide<words>& mask) {
    std::fill_n(std::shift_left(mask.word, mask.word + words, words / 2), words / 2, 0);
}

} // namespace sluice::units::masks
