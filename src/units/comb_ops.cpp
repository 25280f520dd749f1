// The ops of CIRCT's `comb` dialect. Each joins its operands, as an `arith` op does.

#include "units/arithmetic.h"

namespace sluice::units {
namespace {

using logic::Op;
using X = const Operands&;

template <Op op>
Word overAll(X x) {
    Word value = x.a;
    for (const Link& in : x.unit.ins().subspan(1))
        value = apply(op, value, in.data);
    return value;
}

/// The first word is the highest.
Word sideBySide(X x, const std::vector<Word>& words) {
    Word value = x.unit.logic().constant(0, x.width);
    for (const Word word : words)
        value = word.width ? value << word.width | resize(word, x.width) : value;
    return value;
}

/// The first operand is the highest bit of the row's number.
Word lookedUp(X x) {
    return x.call([table = x.table](LimbSpan bits) -> uint64_t {
        size_t row = 0;
        for (const uint64_t bit : bits)
            row = 2 * row + bit;
        return (*table)[row] ? 1 : 0;
    });
}

Word repeated(X x) {
    return x.unit.logic().callWide({x.a}, x.width, [from = x.a.width, to = x.width](LimbSpan a) {
        Limbs value(limbsFor(to));
        for (unsigned bit = 0; bit < to; ++bit)
            value[bit / 64] |= (a[bit % from / 64] >> bit % from % 64 & 1) << bit % 64;
        return value;
    });
}

Word mirrored(X x) {
    return x.unit.logic().callWide({x.a}, x.width, [width = x.width](LimbSpan a) {
        Limbs value(limbsFor(width));
        for (unsigned bit = 0, from = width - 1; bit < width; ++bit, --from)
            value[bit / 64] |= (a[from / 64] >> from % 64 & 1) << bit % 64;
        return value;
    });
}

Word parity(X x) {
    return x.call([](LimbSpan a) {
        uint64_t ones = 0;
        for (const uint64_t limb : a)
            ones += std::popcount(limb);
        return ones & 1;
    });
}

void dividesByZero(X x) {
    findArithmeticOp("divui")->undefined(x);
}

Word asArith(X x, std::string_view name) {
    return findArithmeticOp(name)->compute(x);
}

using enum Signature;

constexpr ArithmeticOp combTable[] = {
    {"comb.add", IntVariadic, overAll<Op::Add>},
    {"comb.mul", IntVariadic, overAll<Op::Mul>},
    {"comb.and", IntVariadic, overAll<Op::And>},
    {"comb.or", IntVariadic, overAll<Op::Or>},
    {"comb.xor", IntVariadic, overAll<Op::Xor>},
    {"comb.sub", IntBinary, overAll<Op::Sub>},
    {"comb.divu", IntBinary, overAll<Op::DivU>, dividesByZero},
    {"comb.divs", IntBinary, overAll<Op::DivS>, dividesByZero},
    {"comb.modu", IntBinary, overAll<Op::RemU>, dividesByZero},
    {"comb.mods", IntBinary, overAll<Op::RemS>, dividesByZero},
    {"comb.shl", IntBinary, overAll<Op::Shl>},
    {"comb.shru", IntBinary, overAll<Op::ShrU>},
    {"comb.shrs", IntBinary, overAll<Op::ShrS>},
    {"comb.icmp", IntCompare, [](X x) { return asArith(x, "cmpi"); }},
    {"comb.mux", Select, [](X x) { return asArith(x, "select"); }},
    {"comb.reverse", IntUnary, mirrored},
    {"comb.parity", IntTruncate, parity},
    {"comb.extract", IntTruncate, [](X x) { return resize(x.a >> x.predicate, x.width); }},
    {"comb.truth_table", IntVariadic, lookedUp},
    {"comb.replicate", IntExtend, repeated},
    {"comb.concat", IntVariadic,
     [](X x) { return sideBySide(x, each(x.unit.ins(), &Link::data)); }},
};

} // namespace

std::span<const ArithmeticOp> combOps() {
    return combTable;
}

} // namespace sluice::units
