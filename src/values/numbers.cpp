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

bool Numbers::canBe(const Type& type) const {
    return type.is(Type::Kind::Float) ||
           (type.isIntegral() && (kind == Kind::Signed || kind == Kind::Unsigned));
}

bool Numbers::convert(size_t index, const Type& type, Limbs& into) const {
    const uint64_t word = words[index];
    const unsigned width = kind == Kind::Float ? 32 : 64;
    if (kind == Kind::Signed) {
        convertInteger(static_cast<int64_t>(word), type, into);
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
