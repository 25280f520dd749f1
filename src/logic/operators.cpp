#include "logic/operators.h"

#include "support/big_integer.h"
#include "support/source.h"

namespace sluice::logic {

Limbs evaluateWide(Op op, unsigned width, LimbSpan a, LimbSpan b) {
    const bool isSigned =
        op == Op::DivS || op == Op::RemS || op == Op::LtS || op == Op::LeS || op == Op::ShrS;
    const BigInteger x = isSigned ? signedInteger(a, width) : unsignedInteger(a);
    const BigInteger y = isSigned && op != Op::ShrS ? signedInteger(b, width) : unsignedInteger(b);
    const auto distance = [&] { return y < width ? y.convert_to<unsigned>() : width; };
    switch (op) {
    case Op::Add: return wrapToLimbs(x + y, width);
    case Op::Sub: return wrapToLimbs(x - y, width);
    case Op::Mul: return wrapToLimbs(x * y, width);
    case Op::DivU:
    case Op::DivS: return wrapToLimbs(y == 0 ? y : x / y, width);
    case Op::RemU:
    case Op::RemS: return wrapToLimbs(y == 0 ? y : x % y, width);
    case Op::Shl: return wrapToLimbs(x << distance(), width);
    case Op::ShrU:
    case Op::ShrS:
        return wrapToLimbs(x < 0 ? -1 - ((-1 - x) >> distance()) : x >> distance(), width);
    case Op::Eq: return {x == y};
    case Op::Ne: return {x != y};
    case Op::LtU:
    case Op::LtS: return {x < y};
    case Op::LeU:
    case Op::LeS: return {x <= y};
    default: throw std::logic_error("this operator has no wide form");
    }
}

} // namespace sluice::logic
