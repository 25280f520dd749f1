#include "values/numbers.h"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "support/literal.h"

namespace sluice::values {
namespace {

template <class Number>
[[noreturn]] void doesNotFit(Number number, const Type& type) {
    throw BadLiteral(fmt::format("{} does not fit in {}", number, type.spelling()));
}

uint64_t realBits(double value, const Type& type) {
    return type.width() == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                              : std::bit_cast<uint64_t>(value);
}

template <class Integer>
void convertInteger(Integer value, const Type& type, Limbs& into) {
    const auto word = static_cast<uint64_t>(value);
    const bool negative = std::cmp_less(value, 0);
    const unsigned width = type.width();
    if (type.is(Type::Kind::Float)) {
        const uint64_t magnitude = negative ? -word : word;
        const int digits = 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude);
        if (digits > (width == 32 ? 24 : 53))
            doesNotFit(value, type);
        into.push_back(realBits(static_cast<double>(value), type));
        return;
    }
    if (static_cast<unsigned>(negative ? std::bit_width(~word) + 1 : std::bit_width(word)) > width)
        doesNotFit(value, type);
    for (unsigned bit = 0; bit < width; bit += 64)
        into.push_back((bit == 0   ? word
                        : negative ? ~uint64_t{0}
                                   : 0) &
                       maskOf(std::min(64U, width - bit)));
}

} // namespace

uint64_t widenHalf(uint64_t half) {
    const int exponent = static_cast<int>(half >> 10 & 31);
    const uint64_t fraction = half & 1023;
    const auto significand = static_cast<float>(exponent ? fraction + 1024 : fraction);
    return half >> 15 << 31 |
           (exponent == 31 ? 0x7F800000 | fraction << 13
                           : bitsOf(std::ldexp(significand, std::max(exponent, 1) - 25)));
}

uint64_t nearestHalf(double value) {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    const double size = std::abs(value);
    if (!(size < 65520)) // halfway between the largest and the next power of two
        return sign | (std::isnan(value) ? 0x7E00 : 0x7C00);
    const int exponent = std::max(std::ilogb(size), -14);
    return sign + (static_cast<uint64_t>(exponent + 14) << 10) +
           static_cast<uint64_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
}

std::string numpyName(Numbers::Kind kind, unsigned bytes) {
    constexpr std::array names{"uint", "int", "float", "complex"};
    return fmt::format("{}{}", names.at(static_cast<size_t>(kind)),
                       (kind == Numbers::Kind::Complex ? 16 : 8) * bytes);
}

bool Numbers::canBe(const Type& type) const {
    return kind != Kind::Complex &&
           (type.is(Type::Kind::Float) || (type.isIntegral() && kind != Kind::Real));
}

bool Numbers::areTokensOf(const Type& type) const {
    return type.width() == 8 * words.bytes() && type.is(Type::Kind::Float) == (kind == Kind::Real);
}

bool Numbers::convert(size_t index, const Type& type, Limbs& into) const {
    const bool half = kind == Kind::Real && words.bytes() == 2;
    const uint64_t word = half ? widenHalf(words[index]) : words[index];
    const unsigned width = half ? 32 : 8 * words.bytes();
    if (kind == Kind::Signed) {
        convertInteger(signedValue(word, width), type, into);
    } else if (kind == Kind::Unsigned) {
        convertInteger(word, type, into);
    } else if (width == type.width()) {
        into.push_back(word);
    } else {
        const double value = realValue(word, width);
        const double kept = realValue(into.emplace_back(realBits(value, type)), type.width());
        if (std::isinf(kept) != std::isinf(value) || (kept == 0) != (value == 0))
            doesNotFit(value, type);
        return kept == value || std::isnan(value);
    }
    return true;
}

} // namespace sluice::values
