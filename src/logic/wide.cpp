#include "logic/wide.h"

#include "logic/expressions.h"

namespace sluice::logic {
namespace {

/// A product takes nodes by the square of its limbs. Beyond this many it is a call, as a division
/// is.
constexpr unsigned mostLimbsMultiplied = 8;

/// Limbs of 64 bits each, the lowest first.
using Parts = std::vector<Word>;

Parts partsOf(Word word) {
    Parts parts;
    for (unsigned i = 0; i < word.limbs(); ++i)
        parts.push_back({word.builder, word.limb(i).signal, 64});
    return parts;
}

Word wordOf(const Parts& parts, unsigned width) {
    return parts[0].builder->fromLimbs(
        width, [&](unsigned i) { return resize(parts[i], std::min(64U, width - 64 * i)); });
}

Word carryOf(Word sum, Word addend) {
    return resize(apply(Op::LtU, sum, addend), 64);
}

Parts sumOf(Parts a, const Parts& b) {
    Word carry = a[0].like(0);
    for (size_t i = 0; i < a.size(); ++i) {
        const Word partial = a[i] + b[i];
        a[i] = partial + carry;
        carry = i ? carryOf(partial, b[i]) | carryOf(a[i], partial) : carryOf(partial, b[i]);
    }
    return a;
}

Parts differenceOf(Parts a, const Parts& b) {
    Word borrow = a[0].like(0);
    for (size_t i = 0; i < a.size(); ++i) {
        const Word partial = a[i] - b[i];
        const Word next = carryOf(a[i], b[i]) | carryOf(partial, borrow);
        a[i] = partial - borrow;
        borrow = next;
    }
    return a;
}

Parts productOf(const Parts& a, const Parts& b) {
    Parts product(a.size(), a[0].like(0));
    for (size_t i = 0; i < a.size(); ++i) {
        Word carry = a[0].like(0);
        for (size_t j = 0; i + j < a.size(); ++j) {
            const Word low = a[i] * b[j];
            const Word partial = low + carry;
            product[i + j] = product[i + j] + partial;
            carry = apply(Op::MulHigh, a[i], b[j]) + carryOf(partial, low) +
                    carryOf(product[i + j], partial);
        }
    }
    return product;
}

Word isEqual(const Parts& a, const Parts& b) {
    Word difference = a[0] ^ b[0];
    for (size_t i = 1; i < a.size(); ++i)
        difference = difference | (a[i] ^ b[i]);
    return equal(difference, 0);
}

/// The highest limb that differs decides, and only the top one has a sign.
Word isLess(Op op, Word a, Word b) {
    const bool isSigned = op == Op::LtS || op == Op::LeS;
    Word less = apply(op == Op::LtU || op == Op::LtS ? Op::LtU : Op::LeU, a.limb(0), b.limb(0));
    for (unsigned i = 1; i < a.limbs(); ++i)
        less =
            select(equal(a.limb(i), b.limb(i)), less,
                   apply(isSigned && i + 1 == a.limbs() ? Op::LtS : Op::LtU, a.limb(i), b.limb(i)));
    return less;
}

/// First by whole limbs, in powers of two, and then by the bits that are left.
Parts shifted(Op op, Word a, Word distance) {
    Parts parts = partsOf(op == Op::ShrS ? resizeSigned(a, 64 * a.limbs()) : a);
    const Word fill =
        op == Op::ShrS ? apply(Op::ShrS, parts.back(), parts[0].like(63)) : parts[0].like(0);
    const auto count = static_cast<unsigned>(parts.size());
    const auto away = [&](const Parts& from, unsigned i, unsigned limbs) {
        const unsigned source = op == Op::Shl ? i - limbs : i + limbs;
        return source < count ? from[source] : fill;
    };
    const Word low = distance.limb(0);
    for (unsigned step = 0; step < bitsToIndex(count); ++step) {
        const Parts before = parts;
        const Word moves = bitAt(low, 6 + step);
        for (unsigned i = 0; i < count; ++i)
            parts[i] = select(moves, away(before, i, 1U << step), before[i]);
    }
    const Word bits = low & low.like(63);
    const Word rest = low.like(64) - bits; // a shift by 64 gives 0
    const Word inRange = below(distance, a.width);
    Parts result;
    for (unsigned i = 0; i < count; ++i)
        result.push_back(
            select(inRange,
                   apply(op == Op::Shl ? Op::Shl : Op::ShrU, parts[i], bits) |
                       apply(op == Op::Shl ? Op::ShrU : Op::Shl, away(parts, i, 1), rest),
                   fill));
    return result;
}

} // namespace

Word applyToLimbs(Op op, Word a, Word b) {
    const unsigned width = a.width;
    switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor:
        return a.builder->fromLimbs(width,
                                    [&](unsigned i) { return apply(op, a.limb(i), b.limb(i)); });
    case Op::Add: return wordOf(sumOf(partsOf(a), partsOf(b)), width);
    case Op::Sub: return wordOf(differenceOf(partsOf(a), partsOf(b)), width);
    case Op::Shl:
    case Op::ShrU:
    case Op::ShrS: return wordOf(shifted(op, a, b), width);
    case Op::Eq: return isEqual(partsOf(a), partsOf(b));
    case Op::Ne: return ~isEqual(partsOf(a), partsOf(b));
    default: break;
    }
    if (isComparison(op))
        return isLess(op, a, b);
    if (op == Op::Mul && a.limbs() <= mostLimbsMultiplied)
        return wordOf(productOf(partsOf(a), partsOf(b)), width);
    return a.builder->callWide({a, b}, width, [op, width](LimbSpan both) {
        return evaluateWide(op, width, both.first(both.size() / 2), both.last(both.size() / 2));
    });
}

} // namespace sluice::logic
