#include "units/elementwise.h"

#include <cmath>
#include <utility>

#include "support/reals.h"

namespace sluice::units {
namespace {

constexpr int64_t singleInfinity = 0x7F800000;
/// The last bit of this f32 is worth as much as that of a subnormal f16.
constexpr int64_t oneHalf = 0x3F000000;
/// The difference of the two formats' biases, in the place of an f32's exponent.
constexpr int64_t biasGap = int64_t{127 - 15} << 23;

/// Drops low bits, with ties to even.
Word roundedOff(Word value, unsigned bits) {
    return (value + value.like((1 << (bits - 1)) - 1) + ((value >> bits) & value.like(1))) >> bits;
}

/// The product is exact in a double. A sum that is not gets an odd last bit, so that rounding it
/// again cannot meet a false tie.
Word fusedMultiplyAdd(const Operands& x) {
    return x.call([type = x.to](LimbSpan v) {
        const double product = realValue(v[0], type) * realValue(v[1], type);
        const double addend = realValue(v[2], type);
        const double sum = product + addend;
        const double part = sum - product;
        const double lost = (product - (sum - part)) + (addend - part);
        const bool nudges = std::isfinite(sum) && lost != 0 && bitsOf(sum) % 2 == 0;
        return nearestReal(nudges ? std::nextafter(sum, lost * INFINITY) : sum, type);
    });
}

/// An op on f16 or bf16 is that on f32, rounded again. For the basic ones, f32 has enough bits
/// for that to be the same as rounding once.
Word onScalars(const ArithmeticOp& op, Operands x, const Compute& compute) {
    constexpr std::string_view onBits[] = {"negf", "absf", "copysign", "bitcast", "select"};
    if (!x.from.isNarrowFloat() || std::ranges::count(onBits, op.name) > 0)
        return compute(x);
    if (op.name == "fma")
        return fusedMultiplyAdd(x);
    const Type narrow = std::exchange(x.from, Type::real(32));
    const size_t reals = op.signature == Signature::RealAndInt ? 1 : x.all.size();
    for (size_t i = 0; i < reals; ++i)
        x.set(i, widened(x.all[i], narrow));
    if (op.name == "isnormal" && narrow == Type::real(16))
        return compute(x) & ~below(x.a & x.a.like(INT32_MAX), biasGap + (1 << 23));
    if (x.to != narrow || op.signature >= Signature::IntExtend)
        return compute(x);
    x.to = x.from;
    x.width = 32;
    return narrowed(compute(x), narrow);
}

} // namespace

Word widened(Word value, const Type& type) {
    const Word bits = resize(value, 32);
    if (type == Type::bfloat())
        return bits << 16;
    const Word magnitude = bits & bits.like(0x7FFF);
    const Word half = bits.like(oneHalf);
    const Word subnormal = apply(logic::Op::FSub, half | magnitude, half);
    const Word large = select(below(magnitude, 0x7C00), (magnitude << 13) + bits.like(biasGap),
                              magnitude << 13 | bits.like(singleInfinity));
    return (bits >> 15) << 31 | select(below(magnitude, 0x400), subnormal, large);
}

Word narrowed(Word single, const Type& type) {
    const Word magnitude = single & single.like(INT32_MAX);
    Word rounded = roundedOff(magnitude, 16);
    if (type != Type::bfloat()) {
        const Word half = single.like(oneHalf);
        rounded = select(
            below(magnitude, biasGap + (1 << 23)), apply(logic::Op::FAdd, magnitude, half) - half,
            select(below(magnitude, biasGap + (31 << 23)),
                   roundedOff(magnitude - single.like(biasGap), 13), single.like(0x7C00)));
    }
    return resize(select(below(magnitude, singleInfinity + 1), (single >> 31) << 15 | rounded,
                         single.like(static_cast<int64_t>(nearestReal(NAN, type)))),
                  16);
}

Word evaluate(const Operation& operation, const Operands& operands, size_t result,
              const Compute& compute) {
    const ArithmeticOp& op = *operation.op;
    const Wiring& unit = operands.unit;
    const auto scalarOf = [&](const Type& type) {
        return operation.isElementwise ? type.innermost() : type;
    };
    Operands x = operands;
    x.from = scalarOf(x.from);
    x.to = scalarOf(x.to);
    x.width = x.to.width();

    std::map<std::string, Word> doubts;
    x.gathered = &doubts;
    const Compute checked = [&](const Operands& own) {
        if (op.undefined && result == 0)
            op.undefined(own);
        return compute(own);
    };
    std::vector<Word> elements(operation.isElementwise ? operands.to.scalars().size() : 1);
    for (size_t lane = 0; lane < elements.size(); ++lane) {
        for (size_t i = 0; operation.isElementwise && i < x.all.size(); ++i) {
            const Type& scalar = unit.inputType(i).innermost();
            x.set(i, partOf(operands.all[i], lane * scalar.limbs(), scalar));
        }
        elements[lane] = onScalars(op, x, checked);
    }
    for (const auto& [message, condition] : doubts)
        operands.warnIf(condition, message);
    return operation.isElementwise ? tupleOf(unit, elements) : elements[0];
}

} // namespace sluice::units
