#include "logic/expressions.h"

#include "logic/wide.h"
#include "support/source.h"

namespace sluice::logic {
namespace {

Word node(Op op, Word a, Signal b, Signal c, unsigned resultWidth) {
    const std::vector<Node>& nodes = a.builder->draft().nodes;
    const bool control =
        op == Op::Decide || (nodes[a.signal].control && nodes[b].control && nodes[c].control);
    return {a.builder,
            a.builder->add({op, static_cast<uint8_t>(a.width), control, {a.signal, b, c}}),
            resultWidth};
}

bool fits(uint64_t number, unsigned width) {
    return width >= 64 || number >> width == 0;
}

} // namespace

Word apply(Op op, Word a, Word b) {
    require(a.width == b.width && a.width > 0, "an operator's operands differ in width");
    const unsigned width = a.width;
    const unsigned resultWidth = isComparison(op) ? 1 : width;
    // Units are written for any width and count, so many of their gates are trivial.
    if (width <= 64 && (op == Op::Or || op == Op::Shl || op == Op::ShrU) && b.signal == zeroSignal)
        return a;
    if (width <= 64 && op == Op::Or && a.signal == zeroSignal)
        return b;
    if (width == 1 && op == Op::And && (a.signal == oneSignal || b.signal == oneSignal))
        return a.signal == oneSignal ? b : a;
    return width <= 64 ? node(op, a, b.signal, zeroSignal, resultWidth) : applyToLimbs(op, a, b);
}

Word equal(Word a, uint64_t number) {
    if (a.width == 0 || !fits(number, a.width))
        return a.builder->bit(number == 0);
    return equal(a, a.builder->constant(number, a.width));
}

Word below(Word a, uint64_t number) {
    if (a.width == 0 || !fits(number, a.width))
        return a.builder->bit(number > 0);
    return apply(Op::LtU, a, a.builder->constant(number, a.width));
}

Word select(Word condition, Word ifTrue, Word ifFalse) {
    require(condition.width == 1 && ifTrue.width == ifFalse.width, "a select's widths are wrong");
    return condition.builder->fromLimbs(ifTrue.width, [&](unsigned i) {
        return node(Op::Select, condition, ifTrue.limb(i).signal, ifFalse.limb(i).signal, 64);
    });
}

Word resize(Word word, unsigned width) {
    return word.builder->fromLimbs(width, [&](unsigned i) {
        if (i >= word.limbs())
            return word.builder->constant(0, 64);
        const Word limb = word.limb(i);
        const unsigned kept = width - 64 * i;
        return kept < limb.width ? limb & word.builder->constant(maskOf(kept), limb.width) : limb;
    });
}

Word resizeSigned(Word word, unsigned width) {
    if (width <= word.width)
        return resize(word, width);
    const unsigned top = word.limbs() - 1;
    const Word extended = node(Op::SignExtend, word.limb(top), zeroSignal, zeroSignal, 64);
    const Word sign = apply(Op::ShrS, extended, extended.like(63));
    const Word whole = word.builder->fromLimbs(64 * limbsFor(width), [&](unsigned i) {
        return i < top ? word.limb(i) : i == top ? extended : sign;
    });
    return resize(whole, width);
}

Bit decide(Word bit) {
    require(bit.width == 1, "only one bit can be decided");
    if (bit.builder->draft().nodes[bit.signal].control)
        return {bit.builder, bit.signal};
    return {bit.builder, node(Op::Decide, bit, zeroSignal, zeroSignal, 1).signal};
}

} // namespace sluice::logic
