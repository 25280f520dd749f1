#include "values/numbers.h"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "support/literal.h"
#include "support/reals.h"

namespace sluice::values {
namespace {

template <class Number>
[[noreturn]] void doesNotFit(Number number, const Type& type) {
    throw BadLiteral(fmt::format("{} does not fit in {}", number, type.spelling()));
}

template <class Integer>
void convertInteger(Integer value, const Type& type, Limbs& into) {
    const auto word = static_cast<uint64_t>(value);
    const bool negative = std::cmp_less(value, 0);
    const unsigned width = type.width();
    if (type.is(Type::Kind::Float)) {
        const auto exact = static_cast<long double>(value);
        if (realValue(into.emplace_back(nearestReal(exact, type)), type) != exact)
            doesNotFit(value, type);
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

Words singlesOfBfloats(WordSpan values) {
    Words singles(4, values.size());
    for (size_t i = 0; i < values.size(); ++i)
        singles.set(i, values[i] << 16);
    return singles;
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
    const unsigned width = 8 * words.bytes();
    return kind == Kind::Real ? type == Type::real(width)
                              : type.isIntegral() && type.width() == width;
}

bool Numbers::areAllTokensOf(const Type& type) const {
    if (areTokensOf(type))
        return true;
    bool fit = kind < Kind::Real && type.isIntegral() && type.limbs() == 1 &&
               type.limbBytes() == words.bytes();
    for (size_t i = 0; fit && i < words.size(); ++i)
        fit = words[i] <= maskOf(type.width());
    return fit;
}

bool Numbers::convert(size_t index, const Type& type, Limbs& into) const {
    const uint64_t word = words[index];
    const unsigned width = 8 * words.bytes();
    if (kind == Kind::Signed) {
        convertInteger(signedValue(word, width), type, into);
    } else if (kind == Kind::Unsigned) {
        convertInteger(word, type, into);
    } else if (areTokensOf(type)) {
        into.push_back(word);
    } else {
        const double value = realValue(word, Type::real(width));
        const double kept = realValue(into.emplace_back(nearestReal(value, type)), type);
        // Ordinary data has numbers that are too small for 16 bits.
        if (std::isinf(kept) != std::isinf(value) ||
            ((kept == 0) != (value == 0) && !type.isNarrowFloat()))
            doesNotFit(value, type);
        return kept == value || std::isnan(value);
    }
    return true;
}

} // namespace sluice::values
