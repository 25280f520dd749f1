#include <cmath>

#include "support/reals.h"
#include "units/arithmetic.h"
#include "units/elementwise.h"

namespace sluice::units {
namespace {

using logic::Op;
using X = const Operands&;

template <Op op>
Word real(X x) {
    return apply(op, x.a, x.b);
}

Word signMask(Word value) {
    return value.like(1) << (value.width - 1);
}

Word isNumber(Word value) {
    return apply(Op::FEq, value, value);
}

Word compareReals(X x) {
    // Each unordered predicate is the negation of an ordered one.
    constexpr unsigned negated[] = {6, 5, 4, 3, 2, 1, 7, 0};
    const auto ordered = [&](unsigned predicate) -> Word {
        switch (predicate) {
        case 1: return apply(Op::FEq, x.a, x.b);
        case 2: return apply(Op::FLt, x.b, x.a);
        case 3: return apply(Op::FLe, x.b, x.a);
        case 4: return apply(Op::FLt, x.a, x.b);
        case 5: return apply(Op::FLe, x.a, x.b);
        case 6: return apply(Op::FLt, x.a, x.b) | apply(Op::FLt, x.b, x.a);
        case 7: return isNumber(x.a) & isNumber(x.b);
        default: return x.unit.bit(false);
        }
    };
    return x.predicate < 8 ? ordered(x.predicate) : ~ordered(negated[x.predicate - 8]);
}

/// The lesser or the greater of two numbers, with -0 below +0. If either is NaN, `a`.
template <bool greater>
Word extreme(X x) {
    const Word takesB = greater ? apply(Op::FLt, x.a, x.b) : apply(Op::FLt, x.b, x.a);
    return select(apply(Op::FEq, x.a, x.b), greater ? x.a & x.b : x.a | x.b,
                  select(takesB, x.b, x.a));
}

template <bool greater>
Word extremeOrNan(X x) {
    return select(isNumber(x.b), extreme<greater>(x), x.b);
}

template <bool greater>
Word extremeNumber(X x) {
    return select(isNumber(x.a), extreme<greater>(x), x.b);
}

/// A function of the C library, in the precision of its operands.
template <size_t arity, class Function>
Word library(X x, Function function) {
    return x.call([=, width = x.width](LimbSpan v) {
        return [&]<size_t... i>(std::index_sequence<i...>) {
            return width == 32 ? bitsOf(function(toFloat(v[i])...))
                               : bitsOf(function(toDouble(v[i])...));
        }
        (std::make_index_sequence<arity>());
    });
}

#define SLUICE_LIBRARY(arity, name)                                                                \
    [](X x) { return library<arity>(x, [](auto... v) { return std::name(v...); }); }

Word integerPower(X x) {
    return x.call([width = x.width, bits = x.b.width](LimbSpan v) {
        const long double power =
            std::pow(static_cast<long double>(realValue(v[0], width)), signedValue(v[1], bits));
        return width == 32 ? bitsOf(static_cast<float>(power)) : bitsOf(static_cast<double>(power));
    });
}

/// The greater of the low bound and the lesser of the value and the high bound.
Word clamped(X x) {
    Operands pair = x;
    pair.b = x.c;
    pair.a = extremeOrNan<false>(pair);
    pair.b = x.b;
    return extremeOrNan<true>(pair);
}

template <int kind>
Word classIs(X x) {
    return x.call([width = x.a.width](LimbSpan a) {
        return (width == 32 ? std::fpclassify(toFloat(a[0])) : std::fpclassify(toDouble(a[0]))) ==
               kind;
    });
}

Word convertReal(X x) {
    if (x.from == x.to)
        return x.a;
    if (x.a.width == 32 && x.to.isNarrowFloat())
        return narrowed(x.a, x.to);
    return x.call([from = x.a.width, to = x.to](LimbSpan a) {
        return nearestReal(realValue(a[0], from), to);
    });
}

/// Rounds once: the bits below the top 64 only say whether any of them is set.
Word unsignedToReal(X x, Word value) {
    return x.unit.logic().call({value}, x.width, [to = x.to](LimbSpan limbs) {
        size_t top = limbs.size() - 1;
        while (top > 0 && limbs[top] == 0)
            --top;
        uint64_t leading = limbs[top];
        int exponent = 0;
        if (top > 0) {
            const int gap = std::countl_zero(leading);
            leading = leading << gap | (gap ? limbs[top - 1] >> (64 - gap) : 0);
            bool inexact = limbs[top - 1] << gap != 0;
            for (const uint64_t limb : limbs.first(top - 1))
                inexact |= limb != 0;
            leading |= inexact ? 1 : 0;
            exponent = static_cast<int>(64 * top) - gap;
        }
        if (to.isNarrowFloat())
            return nearestReal(std::ldexp(static_cast<long double>(leading), exponent), to);
        return to.width() == 32 ? bitsOf(std::ldexp(static_cast<float>(leading), exponent))
                                : bitsOf(std::ldexp(static_cast<double>(leading), exponent));
    });
}

Word signedToReal(X x) {
    const Word negative = signOf(x.a);
    const Word magnitude = unsignedToReal(x, select(negative, x.a.like(0) - x.a, x.a));
    return magnitude | resize(negative, x.width) << (x.width - 1);
}

/// Whether a float, cut toward zero, is a value of the result's type.
template <bool isSigned>
Word fitsInteger(X x) {
    return x.unit.logic().call({x.a}, 1, [from = x.a.width, to = int(x.width)](LimbSpan a) {
        const double value = std::trunc(realValue(a[0], from));
        const double bound = std::ldexp(1.0, isSigned ? to - 1 : to);
        return std::isfinite(value) && value < bound && value >= (isSigned ? -bound : 0);
    });
}

template <bool isSigned>
Word realToInteger(X x) {
    const Word magnitude = x.unit.logic().fromLimbs(x.width, [&](unsigned limb) {
        return x.unit.logic().call({x.a}, 64, [limb, from = x.a.width](LimbSpan a) {
            const double scaled = std::ldexp(std::abs(realValue(a[0], from)), -64 * int(limb));
            return std::isfinite(scaled) ? static_cast<uint64_t>(std::fmod(scaled, 0x1p64)) : 0;
        });
    });
    const Word zero = magnitude.like(0);
    const Word least = isSigned ? signMask(magnitude) : zero;
    const Word negative = signOf(x.a);
    return select(fitsInteger<isSigned>(x), select(negative, zero - magnitude, magnitude),
                  select(isNumber(x.a), select(negative, least, ~least), zero));
}

template <bool isSigned>
void outOfRange(X x) {
    x.warnIf(~fitsInteger<isSigned>(x), "gets a value outside its result's range, which is "
                                        "undefined; sluice gives the nearest limit, or 0 for NaN");
}

using enum Signature;

constexpr ArithmeticOp realTable[] = {
    {"addf", RealBinary, real<Op::FAdd>},
    {"subf", RealBinary, real<Op::FSub>},
    {"mulf", RealBinary, real<Op::FMul>},
    {"divf", RealBinary, real<Op::FDiv>},
    {"remf", RealBinary, SLUICE_LIBRARY(2, fmod)},
    {"negf", RealUnary, [](X x) { return x.a ^ signMask(x.a); }},
    {"minimumf", RealBinary, extremeOrNan<false>},
    {"maximumf", RealBinary, extremeOrNan<true>},
    {"minnumf", RealBinary, extremeNumber<false>},
    {"maxnumf", RealBinary, extremeNumber<true>},
    {"cmpf", RealCompare, compareReals},
    {"extf", RealExtend, convertReal},
    {"truncf", RealTruncate, convertReal},
    {"sitofp", IntToReal, signedToReal},
    {"uitofp", IntToReal, [](X x) { return unsignedToReal(x, x.a); }},
    {"fptosi", RealToInt, realToInteger<true>, outOfRange<true>},
    {"fptoui", RealToInt, realToInteger<false>, outOfRange<false>},
    {"absf", RealUnary, [](X x) { return x.a & ~signMask(x.a); }},
    {"copysign", RealBinary, [](X x) { return x.a ^ ((x.a ^ x.b) & signMask(x.a)); }},
    {"fma", RealTernary, SLUICE_LIBRARY(3, fma)},
    {"sqrt", RealUnary, SLUICE_LIBRARY(1, sqrt)},
    {"rsqrt", RealUnary,
     [](X x) { return library<1>(x, [](auto v) { return 1 / std::sqrt(v); }); }},
    {"cbrt", RealUnary, SLUICE_LIBRARY(1, cbrt)},
    {"floor", RealUnary, SLUICE_LIBRARY(1, floor)},
    {"ceil", RealUnary, SLUICE_LIBRARY(1, ceil)},
    {"trunc", RealUnary, SLUICE_LIBRARY(1, trunc)},
    {"round", RealUnary, SLUICE_LIBRARY(1, round)},
    {"roundeven", RealUnary, SLUICE_LIBRARY(1, nearbyint)},
    {"exp", RealUnary, SLUICE_LIBRARY(1, exp)},
    {"exp2", RealUnary, SLUICE_LIBRARY(1, exp2)},
    {"expm1", RealUnary, SLUICE_LIBRARY(1, expm1)},
    {"log", RealUnary, SLUICE_LIBRARY(1, log)},
    {"log2", RealUnary, SLUICE_LIBRARY(1, log2)},
    {"log10", RealUnary, SLUICE_LIBRARY(1, log10)},
    {"log1p", RealUnary, SLUICE_LIBRARY(1, log1p)},
    {"powf", RealBinary, SLUICE_LIBRARY(2, pow)},
    {"sin", RealUnary, SLUICE_LIBRARY(1, sin)},
    {"cos", RealUnary, SLUICE_LIBRARY(1, cos)},
    {"tan", RealUnary, SLUICE_LIBRARY(1, tan)},
    {"asin", RealUnary, SLUICE_LIBRARY(1, asin)},
    {"acos", RealUnary, SLUICE_LIBRARY(1, acos)},
    {"atan", RealUnary, SLUICE_LIBRARY(1, atan)},
    {"atan2", RealBinary, SLUICE_LIBRARY(2, atan2)},
    {"sinh", RealUnary, SLUICE_LIBRARY(1, sinh)},
    {"cosh", RealUnary, SLUICE_LIBRARY(1, cosh)},
    {"tanh", RealUnary, SLUICE_LIBRARY(1, tanh)},
    {"asinh", RealUnary, SLUICE_LIBRARY(1, asinh)},
    {"acosh", RealUnary, SLUICE_LIBRARY(1, acosh)},
    {"atanh", RealUnary, SLUICE_LIBRARY(1, atanh)},
    {"erf", RealUnary, SLUICE_LIBRARY(1, erf)},
    {"erfc", RealUnary, SLUICE_LIBRARY(1, erfc)},
    {"sincos", RealPair, SLUICE_LIBRARY(1, sin), nullptr, SLUICE_LIBRARY(1, cos)},
    {"fpowi", RealAndInt, integerPower},
    {"clampf", RealTernary, clamped},
    {"isnan", RealTest, [](X x) { return ~isNumber(x.a); }},
    {"isinf", RealTest, classIs<FP_INFINITE>},
    {"isfinite", RealTest, [](X x) { return isNumber(x.a) & ~classIs<FP_INFINITE>(x); }},
    {"isnormal", RealTest, classIs<FP_NORMAL>},
};

#undef SLUICE_LIBRARY

} // namespace

std::span<const ArithmeticOp> realOps() {
    return realTable;
}

} // namespace sluice::units
