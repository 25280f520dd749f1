#include "logic/operators.h"

#include "support/big_integer.h"

namespace sluice::logic {
namespace {

/// Up to 128 bits, the compiler's own integers need no memory.
Limbs divideTwoLimbs(bool isSigned, bool remainder, unsigned width, LimbSpan a, LimbSpan b) {
    using Number = __uint128_t;
    const Number mask = ~Number{0} >> (128 - width);
    const auto isNegative = [&](LimbSpan v) { return isSigned && v[1] >> (width - 65) != 0; };
    const auto withSign = [&](Number n, bool negative) { return (negative ? -n : n) & mask; };
    const Number x = withSign(Number{a[1]} << 64 | a[0], isNegative(a));
    const Number y = withSign(Number{b[1]} << 64 | b[0], isNegative(b));
    const Number result = y == 0      ? 0
                          : remainder ? withSign(x % y, isNegative(a))
                                      : withSign(x / y, isNegative(a) != isNegative(b));
    return {static_cast<uint64_t>(result), static_cast<uint64_t>(result >> 64)};
}

} // namespace

Limbs evaluateWide(Op op, unsigned width, LimbSpan a, LimbSpan b) {
    const bool isSigned = op == Op::DivS || op == Op::RemS;
    const bool remainder = op == Op::RemU || op == Op::RemS;
    if (op != Op::Mul && a.size() == 2)
        return divideTwoLimbs(isSigned, remainder, width, a, b);
    const BigInteger x = isSigned ? signedInteger(a, width) : unsignedInteger(a);
    const BigInteger y = isSigned ? signedInteger(b, width) : unsignedInteger(b);
    return wrapToLimbs(op == Op::Mul || y == 0 ? x * y : remainder ? x % y : x / y, width);
}

} // namespace sluice::logic
