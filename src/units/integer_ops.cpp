#include "support/big_integer.h"
#include "units/arithmetic.h"

namespace sluice::units {
namespace {

using logic::Op;
using X = const Operands&;

template <Op op>
Word plain(X x) {
    return apply(op, x.a, x.b);
}

template <Op less>
Word minimum(X x) {
    return select(apply(less, x.a, x.b), x.a, x.b);
}

template <Op less>
Word maximum(X x) {
    return select(apply(less, x.a, x.b), x.b, x.a);
}

Word compare(X x) {
    constexpr Op ops[] = {Op::Eq,  Op::Ne,  Op::LtS, Op::LeS, Op::LtS,
                          Op::LeS, Op::LtU, Op::LeU, Op::LtU, Op::LeU};
    const bool greater = predicatesOf(Signature::IntCompare)[x.predicate][1] == 'g';
    return greater ? apply(ops[x.predicate], x.b, x.a) : apply(ops[x.predicate], x.a, x.b);
}

/// 1 if the division leaves a remainder and `when` holds, and otherwise 0.
Word correction(X x, Op remainder, Word when) {
    return resize(~equal(apply(remainder, x.a, x.b), 0) & when, x.width);
}

Word ceilDivideUnsigned(X x) {
    return plain<Op::DivU>(x) + correction(x, Op::RemU, x.unit.bit(true));
}

Word ceilDivideSigned(X x) {
    return plain<Op::DivS>(x) + correction(x, Op::RemS, ~signOf(x.a ^ x.b));
}

Word floorDivideSigned(X x) {
    return plain<Op::DivS>(x) - correction(x, Op::RemS, signOf(x.a ^ x.b));
}

template <Word (*extend)(Word, unsigned)>
Word highProduct(X x) {
    return resize((extend(x.a, 2 * x.width) * extend(x.b, 2 * x.width)) >> x.width, x.width);
}

template <Word (*extend)(Word, unsigned)>
Word convert(X x) {
    return extend(x.a, x.width);
}

Word leadingZeros(X x) {
    return x.call([width = x.width](LimbSpan a) -> uint64_t {
        for (size_t i = a.size(); i-- > 0;)
            if (a[i])
                return width - 64 * i - std::bit_width(a[i]);
        return width;
    });
}

Word trailingZeros(X x) {
    return x.call([width = x.width](LimbSpan a) -> uint64_t {
        for (size_t i = 0; i < a.size(); ++i)
            if (a[i])
                return 64 * i + std::countr_zero(a[i]);
        return width;
    });
}

Word populationCount(X x) {
    return x.call([](LimbSpan a) {
        uint64_t count = 0;
        for (const uint64_t limb : a)
            count += std::popcount(limb);
        return count;
    });
}

/// A negative power is 1 over the positive one, cut toward zero.
Word power(X x) {
    const Word positive =
        x.unit.logic().callWide({x.a, x.b}, x.width, [width = x.width](LimbSpan v) {
            const size_t limbs = limbsFor(width);
            return wrapToLimbs(powm(unsignedInteger(v.first(limbs)), unsignedInteger(v.last(limbs)),
                                    BigInteger(1) << width),
                               width);
        });
    const Word isUnit = equal(x.a, 1) | equal(x.a, x.a.like(-1));
    return select(signOf(x.b) & ~isUnit, x.a.like(0), positive);
}

void powerOfZero(X x) {
    x.warnIf(equal(x.a, 0) & signOf(x.b),
             "raises 0 to a negative power, which is undefined; sluice gives 0");
}

void byZero(X x) {
    x.warnIf(equal(x.b, 0), "divides by zero, which is undefined; sluice gives 0");
}

void byZeroOrOverflow(X x) {
    byZero(x);
    x.warnIf(equal(x.b, x.b.like(-1)) & equal(x.a, x.a.like(1) << (x.width - 1)),
             "divides the least number by -1, which is undefined; sluice gives the least number");
}

void tooFar(X x) {
    x.warnIf(~below(x.b, x.width),
             "shifts by the width or more, which is undefined; sluice shifts every bit out");
}

using enum Signature;

constexpr ArithmeticOp integerTable[] = {
    {"addi", IntBinary, plain<Op::Add>},
    {"subi", IntBinary, plain<Op::Sub>},
    {"muli", IntBinary, plain<Op::Mul>},
    {"divui", IntBinary, plain<Op::DivU>, byZero},
    {"divsi", IntBinary, plain<Op::DivS>, byZeroOrOverflow},
    {"remui", IntBinary, plain<Op::RemU>, byZero},
    {"remsi", IntBinary, plain<Op::RemS>, byZero},
    {"ceildivui", IntBinary, ceilDivideUnsigned, byZero},
    {"ceildivsi", IntBinary, ceilDivideSigned, byZeroOrOverflow},
    {"floordivsi", IntBinary, floorDivideSigned, byZeroOrOverflow},
    {"andi", IntBinary, plain<Op::And>},
    {"ori", IntBinary, plain<Op::Or>},
    {"xori", IntBinary, plain<Op::Xor>},
    {"shli", IntBinary, plain<Op::Shl>, tooFar},
    {"shrui", IntBinary, plain<Op::ShrU>, tooFar},
    {"shrsi", IntBinary, plain<Op::ShrS>, tooFar},
    {"minui", IntBinary, minimum<Op::LtU>},
    {"minsi", IntBinary, minimum<Op::LtS>},
    {"maxui", IntBinary, maximum<Op::LtU>},
    {"maxsi", IntBinary, maximum<Op::LtS>},
    {"cmpi", IntCompare, compare},
    {"select", Select, [](X x) { return select(x.a, x.b, x.c); }},
    {"addui_extended", AddExtended, plain<Op::Add>, nullptr,
     [](X x) { return apply(Op::LtU, x.a + x.b, x.a); }},
    {"mului_extended", MulExtended, plain<Op::Mul>, nullptr, highProduct<logic::resize>},
    {"mulsi_extended", MulExtended, plain<Op::Mul>, nullptr, highProduct<logic::resizeSigned>},
    {"extui", IntExtend, convert<logic::resize>},
    {"extsi", IntExtend, convert<logic::resizeSigned>},
    {"trunci", IntTruncate, convert<logic::resize>},
    {"index_cast", IndexCast, convert<logic::resizeSigned>},
    {"index_castui", IndexCast, convert<logic::resize>},
    {"bitcast", Bitcast, [](X x) { return x.a; }},
    {"absi", IntUnary, [](X x) { return select(signOf(x.a), x.a.like(0) - x.a, x.a); }},
    {"ipowi", IntBinary, power, powerOfZero},
    {"ctlz", IntUnary, leadingZeros},
    {"cttz", IntUnary, trailingZeros},
    {"ctpop", IntUnary, populationCount},
};

} // namespace

std::span<const ArithmeticOp> integerOps() {
    return integerTable;
}

} // namespace sluice::units
