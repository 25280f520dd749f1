// Where an op is undefined, it gives what Dynamatic's hardware gives. Where the hardware is wrong,
// the op warns the first time that the two differ, and `--hardware-faults` chooses between them.

#include <algorithm>
#include <cmath>
#include <limits>

#include "units/dynamatic.h"

namespace sluice::units::dynamatic {
namespace {

using logic::Op;
using X = const Operands&;

/// The op's value, or that of its hardware. They can differ only while `suspect` holds, which is
/// cheap to test, so that ordinary numbers never pay for `built`.
Word orAsBuilt(X x, Word value, Word suspect, Word built, std::string_view fault) {
    x.unit.warnOfHardware(x.fires & decide(suspect) & !decide(equal(built, value)), fault);
    if (!x.unit.hasHardwareFaults())
        return value;
    return logic::select(x.unit.all(x.unit.ins(), &Link::valid) & decide(suspect), built, value);
}

/// A result of FloPoCo's cores, which round as if their exponent had no bounds.
template <class Function, class Real>
uint64_t asTheCoresCompute(Real a, Real b) {
    using Limits = std::numeric_limits<Real>;
    const Function function;
    Real fraction = function(a, b);
    if (std::isnan(fraction))
        return bitsOf(Limits::infinity()) + 1;
    if (!std::isfinite(a) || !std::isfinite(b) || a == 0 || b == 0)
        return bitsOf(fraction);

    int exponent = 0;
    if constexpr (std::is_same_v<Function, std::multiplies<>> ||
                  std::is_same_v<Function, std::divides<>>) {
        int other = 0;
        fraction = function(std::frexp(a, &exponent), std::frexp(b, &other));
        exponent += std::is_same_v<Function, std::divides<>> ? -other : other;
    } else if (std::isinf(fraction)) {
        fraction = function(a / 2, b / 2);
        exponent = 1;
    }
    if (fraction == 0)
        return bitsOf(fraction);

    const int size = std::ilogb(fraction) + exponent;
    if (size == Limits::max_exponent) // less than twice too large: the fraction stays
        return bitsOf(std::ldexp(fraction, exponent - 1)) | bitsOf(Limits::infinity());
    if (size < Limits::min_exponent - 2)
        return bitsOf(std::copysign(Real{0}, fraction));
    if (size == Limits::min_exponent - 2) // subnormal: the last bit is cut off
        return bitsOf(
            std::trunc(std::ldexp(fraction, exponent - std::ilogb(Limits::denorm_min()))) *
            Limits::denorm_min());
    return bitsOf(std::ldexp(fraction, exponent));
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
    const Word notFinite = ~below(value << 1, x.width == 32 ? 0xFF000000 : 0xFFE0000000000000);
    const Word built =
        x.unit.logic().call({flushed(x.a), flushed(x.b)}, x.width, [width = x.width](LimbSpan v) {
            return width == 32 ? asTheCoresCompute<Function>(toFloat(v[0]), toFloat(v[1]))
                               : asTheCoresCompute<Function>(toDouble(v[0]), toDouble(v[1]));
        });
    return orAsBuilt(x, value, isTiny(x.a) | isTiny(x.b) | isTiny(value) | notFinite, built,
                     "meets a subnormal number, an overflow or NaN, where Dynamatic's hardware "
                     "departs from IEEE");
}

Word checkComparison(X x, Word value) {
    Operands read = x;
    read.a = flushed(x.a);
    read.b = flushed(x.b);
    return orAsBuilt(x, value, isTiny(x.a) | isTiny(x.b), findArithmeticOp("cmpf")->compute(read),
                     "compares a subnormal number, which Dynamatic's hardware takes for zero");
}

/// Vivado's cores have no subnormal numbers: each is a zero of its sign.
Word withoutSubnormal(Word real) {
    const Word sign = real.like(1) << (real.width - 1);
    return logic::select(below(real & ~sign, uint64_t{1} << (real.width == 32 ? 23 : 52)),
                         real & sign, real);
}

Word checkVivado(X x, Word value, const ArithmeticOp& op) {
    Operands read = x;
    read.a = withoutSubnormal(x.a);
    read.b = withoutSubnormal(x.b);
    const Word suspect = isTiny(x.a) | isTiny(x.b);
    const bool compares = op.signature == Signature::RealCompare;
    return orAsBuilt(x, value, compares ? suspect : suspect | isTiny(value),
                     compares ? op.compute(read) : withoutSubnormal(op.compute(read)),
                     "meets a subnormal number, which Vivado's cores take for zero");
}

Word checkTruncation(X x, Word value) {
    return orAsBuilt(x, value, equal(x.a, uint64_t{1} << (x.a.width - 1)), value.like(0),
                     "gets -0.0, of which Dynamatic's hardware makes +0.0");
}

Word checkToInteger(X x, Word value) {
    Operands rounded = x;
    rounded.a = x.unit.logic().call({x.a}, x.a.width, [width = x.a.width](LimbSpan a) {
        const double real = realValue(a[0], width);
        const double whole =
            std::trunc(real) == real ? real : std::nearbyint(std::trunc(real * 8) / 8);
        return width == 32 ? bitsOf(static_cast<float>(whole)) : bitsOf(whole);
    });
    x.warnIf(~apply(Op::FEq, x.a, x.a),
             "gets NaN, of which Dynamatic's hardware makes unknown bits; sluice gives 0");
    return orAsBuilt(x, value, x.unit.bit(true), findArithmeticOp("fptosi")->compute(rounded),
                     "should cut toward zero, but Dynamatic's hardware rounds");
}

Word divideUnsigned(X x, Word value) {
    return logic::select(equal(x.b, 0), value.like(-1), value);
}

Word divideSigned(X x, Word value) {
    return logic::select(equal(x.b, 0), logic::select(signOf(x.a), value.like(1), value.like(-1)),
                         value);
}

Word remainderSigned(X x, Word value) {
    return orAsBuilt(
        x, logic::select(equal(x.b, 0), x.a, value), signOf(x.a | x.b),
        logic::select(equal(x.b, 0), x.a, apply(Op::RemU, x.a, x.b)),
        "has a negative operand, and Dynamatic's hardware gives the unsigned remainder");
}

template <Op op>
Word shiftWithoutTopBit(X x, Word /*value*/) {
    return apply(op, x.a, x.b & (x.b.like(-1) >> 1));
}

/// The same tokens, from an input that is ready whenever it has none.
Link idleReady(const Link& in) {
    const Link inner = in.another();
    inner.offer(in.valid, in.token);
    in.accept((!in.valid) | inner.ready);
    return inner;
}

struct Difference {
    std::string_view op;
    Word (*adjust)(X, Word);
    bool vhdlOnly = false;
    bool ofCore = false; ///< `adjust` is for that of FloPoCo
};

constexpr Difference differences[] = {
    {"divui", divideUnsigned},
    {"divsi", divideSigned},
    {"remsi", remainderSigned},
    {"shli", shiftWithoutTopBit<Op::Shl>, true},
    {"shrui", shiftWithoutTopBit<Op::ShrU>, true},
    {"shrsi", shiftWithoutTopBit<Op::ShrS>, true},
    {"fptosi", checkToInteger, true},
    {"addf", checkReal<std::plus<>>, false, true},
    {"subf", checkReal<std::minus<>>, false, true},
    {"mulf", checkReal<std::multiplies<>>, false, true},
    {"divf", checkReal<std::divides<>>, false, true},
    {"cmpf", checkComparison, false, true},
    {"truncf", checkTruncation},
};

} // namespace

Behaviour operation(const Operation& operation, uint64_t stated, Hdl hdl, Cores cores) {
    auto equations = [=](Wiring& unit) {
        const uint64_t latency = unit.setting(stated);
        const Link joined = latency ? unit.out().another() : unit.out();
        const Operands operands(unit, operation, joined.transfer);
        Word value = operation.op->compute(operands);
        for (const auto& [op, adjust, vhdlOnly, ofCore] : differences)
            if (op == operation.op->name && (hdl == Hdl::Vhdl || !vhdlOnly))
                value = ofCore && cores == Cores::Vivado
                            ? checkVivado(operands, value, *operation.op)
                            : adjust(operands, value);
        const bool readyWhenIdle = hdl == Hdl::Verilog && operation.op->name == "trunci";
        joinInto(unit, readyWhenIdle ? Links(std::array{idleReady(unit.in())}) : unit.ins(), joined,
                 joined.marked(value, anyMark(unit.ins())));
        if (latency)
            unit.shows(0, pipeline(joined, unit.out(), latency));
        unit.computes();
        unit.isPatient(Passage::ofPipeline(latency));
    };
    return {roleOf(operation), std::move(equations), {.knob = Knob::Latency}};
}

} // namespace sluice::units::dynamatic
