#include "support/reals.h"

#include <cmath>

namespace sluice {
namespace {

struct NarrowFormat {
    explicit NarrowFormat(const Type& type)
        : fraction(static_cast<int>(type.fractionBits())), bias((1 << (14 - fraction)) - 1),
          infinity(uint64_t{0x7FFF} >> fraction << fraction) {}

    int fraction, bias;
    uint64_t infinity;
};

} // namespace

double realValue(uint64_t bits, const Type& type) {
    if (!type.isNarrowFloat())
        return realValue(bits, type.width());
    const auto [fraction, bias, infinity] = NarrowFormat(type);
    const uint64_t magnitude = bits & 0x7FFF;
    const int exponent = std::max(1, static_cast<int>(magnitude >> fraction));
    const uint64_t significand = magnitude - (static_cast<uint64_t>(exponent - 1) << fraction);
    const double size = magnitude > infinity ? NAN
                        : magnitude == infinity
                            ? INFINITY
                            : std::ldexp(significand, exponent - bias - fraction);
    return bits >> 15 ? -size : size;
}

uint64_t nearestReal(long double value, const Type& type) {
    if (!type.isNarrowFloat())
        return type.width() == 32 ? bitsOf(static_cast<float>(value))
                                  : bitsOf(static_cast<double>(value));
    const auto [fraction, bias, infinity] = NarrowFormat(type);
    if (std::isnan(value))
        return infinity | uint64_t{1} << (fraction - 1);
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    if (exponent > bias)
        return sign | infinity;
    // A significand that rounds up to a power of two carries into the exponent.
    return sign + (static_cast<uint64_t>(exponent + bias - 1) << fraction) +
           static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), fraction - exponent)));
}

} // namespace sluice
