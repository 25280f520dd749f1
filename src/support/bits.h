#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace sluice {

/// A value of any width, in limbs of 64 bits, lowest first. Bits above its width are 0.
using Limbs = std::vector<uint64_t>;
using LimbSpan = std::span<const uint64_t>;

constexpr unsigned limbsFor(unsigned width) {
    return (width + 63) / 64;
}

/// The low `width` bits set, for a width from 1 to 64.
constexpr uint64_t maskOf(unsigned width) {
    return ~uint64_t{0} >> (64 - width);
}

/// The low `width` bits read as a signed number, for a width from 1 to 64.
constexpr int64_t signedValue(uint64_t bits, unsigned width) {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// An integer as users see it: signed, but for `i1`.
constexpr int64_t integerValue(uint64_t bits, unsigned width) {
    return width == 1 ? static_cast<int64_t>(bits) : signedValue(bits, width);
}

/// How many bits tell `count` things apart.
constexpr unsigned bitsToIndex(uint64_t count) {
    return count > 1 ? static_cast<unsigned>(std::bit_width(count - 1)) : 0;
}

/// `value`, cut or sign-extended to `width` bits.
inline Limbs limbsOf(int64_t value, unsigned width) {
    Limbs limbs(limbsFor(width), value < 0 ? ~uint64_t{0} : 0);
    if (width > 0) {
        limbs.front() = static_cast<uint64_t>(value);
        limbs.back() &= maskOf((width - 1) % 64 + 1);
    }
    return limbs;
}

inline float toFloat(uint64_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

inline double toDouble(uint64_t bits) {
    return std::bit_cast<double>(bits);
}

/// The f32 or f64 with these bits.
inline double realValue(uint64_t bits, unsigned width) {
    return width == 32 ? toFloat(bits) : toDouble(bits);
}

constexpr uint64_t quietNan32 = 0x7FC00000;
constexpr uint64_t quietNan64 = 0x7FF8000000000000;

/// The bits of a computed float. Every NaN gets one pattern: the processor's own depends on the
/// order of the operands, which compilers change, and all engines must give the same bits.
inline uint64_t bitsOf(float value) {
    return value != value ? quietNan32 : std::bit_cast<uint32_t>(value);
}

inline uint64_t bitsOf(double value) {
    return value != value ? quietNan64 : std::bit_cast<uint64_t>(value);
}

} // namespace sluice
