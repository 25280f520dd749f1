// Where an op is undefined, it gives what Dynamatic's hardware gives. Where the hardware is wrong,
// the op follows its definition, and warns the first time that the two differ.

#include <algorithm>
#include <cmath>
#include <limits>

#include "units/dynamatic.h"

namespace sluice::units::dynamatic {
namespace {

using logic::Op;
using X = const Operands&;

/// What FloPoCo's cores make of a result, given with more range and precision than it needs.
template <class Real>
Real asTheCoresRound(long double exact) {
    using Limits = std::numeric_limits<Real>;
    if (!std::isfinite(exact))
        return static_cast<Real>(exact);
    int exponent = 0;
    const auto fraction = static_cast<Real>(std::frexp(exact, &exponent));
    const long double rounded = std::ldexp(static_cast<long double>(fraction), exponent);
    const long double size = std::abs(rounded);
    const long double beyond = std::ldexp(1.0L, Limits::max_exponent);
    if (size < Limits::min() / 2)
        return std::copysign(Real{0}, fraction);
    if (size < Limits::min())
        return static_cast<Real>(std::trunc(rounded / Limits::denorm_min()) * Limits::denorm_min());
    return size > beyond && size < 2 * beyond ? Limits::quiet_NaN() : static_cast<Real>(rounded);
}

/// An operand as the cores read it: below half the least normal number it is a signed zero.
Word flushed(Word real) {
    const Word sign = real.like(1) << (real.width - 1);
    const unsigned fractionBits = real.width == 32 ? 23 : 52;
    return logic::select(below(real & ~sign, uint64_t{1} << (fractionBits - 1)), real & sign, real);
}

/// Whether it is subnormal, or the least normal number. Zero wraps round, and is left out.
Word isTiny(Word real) {
    return below((real << 1) - real.like(1), uint64_t{2} << (real.width == 32 ? 23 : 52));
}

template <class Function>
Word checkReal(X x, Word value) {
    const Word infinite = equal(value << 1, x.width == 32 ? 0xFF000000 : 0xFFE0000000000000);
    const Word hardware =
        x.unit.logic().call({flushed(x.a), flushed(x.b)}, x.width, [width = x.width](LimbSpan v) {
            const long double exact = Function()(static_cast<long double>(realValue(v[0], width)),
                                                 realValue(v[1], width));
            return width == 32 ? bitsOf(asTheCoresRound<float>(exact))
                               : bitsOf(asTheCoresRound<double>(exact));
        });
    // The cheap test comes first, so that ordinary numbers never reach the call.
    x.unit.warn(x.fires & decide(isTiny(x.a) | isTiny(x.b) | isTiny(value) | infinite) &
                    !decide(equal(hardware, value)),
                "follows IEEE for a subnormal number or an overflow; Dynamatic's hardware gives "
                "another value");
    return value;
}

Word checkComparison(X x, Word value) {
    Operands read = x;
    read.a = flushed(x.a);
    read.b = flushed(x.b);
    x.unit.warn(x.fires & decide(isTiny(x.a) | isTiny(x.b)) &
                    decide(findArithmeticOp("cmpf")->compute(read) ^ value),
                "compares a subnormal number; Dynamatic's hardware takes it for zero, and gives "
                "another value");
    return value;
}

Word checkTruncation(X x, Word value) {
    x.warnIf(equal(x.a, uint64_t{1} << (x.a.width - 1)),
             "keeps the sign of -0.0; Dynamatic's hardware gives +0.0");
    return value;
}

Word checkToInteger(X x, Word value) {
    const Word differs =
        x.unit.logic().call({x.a}, 1, [from = x.a.width, to = int(x.width)](LimbSpan a) {
            const double real = realValue(a[0], from);
            const double rounded = std::nearbyint(std::trunc(real * 8) / 8);
            const double bound = std::ldexp(1.0, to - 1);
            return std::clamp(rounded, -bound, bound - 1) !=
                   std::clamp(std::trunc(real), -bound, bound - 1);
        });
    x.warnIf(differs,
             "cuts toward zero; Dynamatic's hardware rounds instead, and gives another value");
    return value;
}

Word divideUnsigned(X x, Word value) {
    return logic::select(equal(x.b, 0), value.like(-1), value);
}

Word divideSigned(X x, Word value) {
    return logic::select(equal(x.b, 0), logic::select(signOf(x.a), value.like(1), value.like(-1)),
                         value);
}

Word remainderSigned(X x, Word value) {
    x.unit.warn(
        x.fires & decide(signOf(x.a | x.b)) & !decide(equal(apply(Op::RemU, x.a, x.b), value)),
        "has a negative operand; Dynamatic's hardware gives another value, the unsigned remainder");
    return logic::select(equal(x.b, 0), x.a, value);
}

template <Op op>
Word shiftWithoutTopBit(X x, Word /*value*/) {
    return apply(op, x.a, x.b & (x.b.like(-1) >> 1));
}

struct Difference {
    std::string_view op;
    Word (*adjust)(X, Word);
    bool vhdlOnly = false;
};

constexpr Difference differences[] = {
    {"divui", divideUnsigned},
    {"divsi", divideSigned},
    {"remsi", remainderSigned},
    {"shli", shiftWithoutTopBit<Op::Shl>, true},
    {"shrui", shiftWithoutTopBit<Op::ShrU>, true},
    {"shrsi", shiftWithoutTopBit<Op::ShrS>, true},
    {"fptosi", checkToInteger, true},
    {"addf", checkReal<std::plus<>>},
    {"subf", checkReal<std::minus<>>},
    {"mulf", checkReal<std::multiplies<>>},
    {"divf", checkReal<std::divides<>>},
    {"cmpf", checkComparison},
    {"truncf", checkTruncation},
};

} // namespace

Behaviour operation(Operation operation, uint64_t stated, Hdl hdl) {
    auto equations = [=](Wiring& unit) {
        const uint64_t latency = unit.setting(stated);
        const Link joined = latency ? unit.link(unit.out().data.width) : unit.out();
        const Operands operands(unit, operation, joined.transfer);
        Word value = operation.op->compute(operands);
        for (const auto& [op, adjust, vhdlOnly] : differences)
            if (op == operation.op->name && (hdl == Hdl::Vhdl || !vhdlOnly))
                value = adjust(operands, value);
        joinInto(unit, unit.ins(), joined, value);
        if (latency)
            pipeline(joined, unit.out(), latency);
    };
    return {{.knob = Knob::Latency}, std::move(equations)};
}

} // namespace sluice::units::dynamatic
