#pragma once

#include <array>
#include <cmath>
#include <functional>

#include "support/bits.h"

// The one table of operators: name, number of operands, and value. The operands are `a`, `b` and
// `c`, and `w` is their width, from 1 to 64. Bits above a value's width are always 0. Every row is
// total, so an engine may compute a value that nothing turns out to need.
// clang-format off
#define SLUICE_OPERATORS(ROW)                                                                      \
    ROW(And,        2, a & b)                                                                      \
    ROW(Or,         2, a | b)                                                                      \
    ROW(Xor,        2, a ^ b)                                                                      \
    ROW(Add,        2, (a + b) & maskOf(w))                                                        \
    ROW(Sub,        2, (a - b) & maskOf(w))                                                        \
    ROW(Mul,        2, (a * b) & maskOf(w))                                                        \
    ROW(MulHigh,    2, upperProduct(a, b)) /* for a width of 64 only */                            \
    ROW(DivU,       2, b ? a / b : 0)                                                              \
    ROW(RemU,       2, b ? a % b : 0)                                                              \
    ROW(DivS,       2, signedQuotient(signedValue(a, w), signedValue(b, w)) & maskOf(w))           \
    ROW(RemS,       2, signedRemainder(signedValue(a, w), signedValue(b, w)) & maskOf(w))          \
    ROW(Shl,        2, b < w ? (a << b) & maskOf(w) : 0)                                           \
    ROW(ShrU,       2, b < w ? a >> b : 0)                                                         \
    ROW(ShrS,       2, (signedValue(a, w) >> (b < w ? b : 63)) & maskOf(w))                        \
    ROW(Eq,         2, a == b)                                                                     \
    ROW(Ne,         2, a != b)                                                                     \
    ROW(LtU,        2, a < b)                                                                      \
    ROW(LeU,        2, a <= b)                                                                     \
    ROW(LtS,        2, signedValue(a, w) < signedValue(b, w))                                      \
    ROW(LeS,        2, signedValue(a, w) <= signedValue(b, w))                                     \
    ROW(MaxU,       2, a < b ? b : a)                                                              \
    ROW(Select,     3, a ? b : c)                                                                  \
    ROW(SignExtend, 1, signedValue(a, w))                                                          \
    ROW(FAdd,       2, computeReal(std::plus(), a, b, w))                                          \
    ROW(FSub,       2, computeReal(std::minus(), a, b, w))                                         \
    ROW(FMul,       2, computeReal(std::multiplies(), a, b, w))                                    \
    ROW(FDiv,       2, computeReal(std::divides(), a, b, w))                                       \
    ROW(FEq,        2, realValue(a, w) == realValue(b, w))                                         \
    ROW(FLt,        2, realValue(a, w) < realValue(b, w))                                          \
    ROW(FLe,        2, realValue(a, w) <= realValue(b, w))
// clang-format on

namespace sluice::logic {

enum class Op : uint8_t {
#define SLUICE_ROW(name, arity, value) name,
    SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
    // The kinds of node that are no operators. netlist.h describes them.
    Constant,
    Register,
    Read,
    Call,
    Decide,
    Wire,
};

constexpr bool isOperator(Op op) {
    return op < Op::Constant;
}

constexpr bool isComparison(Op op) {
    return (op >= Op::Eq && op <= Op::LeS) || (op >= Op::FEq && op <= Op::FLe);
}

// Inside `arityOf`, g++ would build this table on the stack in every call.
#define SLUICE_ROW(name, arity, value) arity,
inline constexpr uint8_t arities[] = {SLUICE_OPERATORS(SLUICE_ROW) 0, 0, 1, 0, 1, 1};
#undef SLUICE_ROW

constexpr unsigned arityOf(Op op) {
    return arities[static_cast<size_t>(op)];
}

constexpr bool isReal(Op op) {
    return op >= Op::FAdd && op <= Op::FLe;
}

constexpr bool commutes(Op op) {
    return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Add || op == Op::Mul ||
           op == Op::MulHigh || op == Op::MaxU || op == Op::Eq || op == Op::Ne;
}

constexpr uint64_t upperProduct(uint64_t a, uint64_t b) {
    return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
}

constexpr uint64_t signedQuotient(int64_t a, int64_t b) {
    return b == 0 ? 0 : b == -1 ? -static_cast<uint64_t>(a) : static_cast<uint64_t>(a / b);
}

constexpr uint64_t signedRemainder(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? 0 : static_cast<uint64_t>(a % b);
}

template <class Function>
uint64_t computeReal(Function function, uint64_t a, uint64_t b, unsigned width) {
    return width == 32 ? bitsOf(function(toFloat(a), toFloat(b)))
                       : bitsOf(function(toDouble(a), toDouble(b)));
}

[[gnu::always_inline]] inline uint64_t evaluate(Op op, unsigned w, uint64_t a, uint64_t b,
                                                uint64_t c) {
    switch (op) {
#define SLUICE_ROW(name, arity, value)                                                             \
    case Op::name: return static_cast<uint64_t>(value);
        SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
    default: return a;
    }
}

constexpr bool isBitwise(Op op) {
    return op <= Op::Xor;
}

/// Most nodes are such gates, in no order that a processor could predict. This has no branch.
[[gnu::always_inline]] inline uint64_t evaluateBitwise(Op op, uint64_t a, uint64_t b) {
    const std::array results{evaluate(Op::And, 64, a, b, 0), evaluate(Op::Or, 64, a, b, 0),
                             evaluate(Op::Xor, 64, a, b, 0)};
    return results[static_cast<size_t>(op)];
}

/// Whether an operand of this value is the result, whatever the other one is.
constexpr bool absorbs(Op op, unsigned width, uint64_t value) {
    return op == Op::Or ? value == maskOf(width)
                        : (op == Op::And || op == Op::Mul || op == Op::MulHigh) && value == 0;
}

/// Whether the first operand is the result, if the second has this value.
constexpr bool isNeutral(Op op, unsigned width, uint64_t value) {
    switch (op) {
    case Op::And: return value == maskOf(width);
    case Op::Mul:
    case Op::DivU: return value == 1;
    case Op::Or:
    case Op::Xor:
    case Op::Add:
    case Op::Sub:
    case Op::Shl:
    case Op::ShrU:
    case Op::ShrS: return value == 0;
    case Op::Eq: return width == 1 && value == 1;
    case Op::Ne: return width == 1 && value == 0;
    default: return false;
    }
}

/// The bits that a result can have, given those that the operands can. If `bIsConstant`, `b` is
/// that operand's value.
constexpr uint64_t possibleBits(Op op, unsigned width, uint64_t a, uint64_t b, uint64_t c,
                                bool bIsConstant) {
    const auto upTo = [](uint64_t most) { return maskOf(std::bit_width(most | 1)); };
    switch (op) {
    case Op::And: return a & b;
    case Op::Or:
    case Op::MaxU:
    case Op::Xor: return a | b;
    case Op::Select: return b | c;
    case Op::Add: return maskOf(width) & upTo(a + b < a ? UINT64_MAX : a + b);
    case Op::Shl: return maskOf(width) & (bIsConstant && b < width ? a << b : UINT64_MAX);
    case Op::ShrU: return bIsConstant && b < width ? a >> b : upTo(a);
    case Op::DivU:
    case Op::RemU: return upTo(a);
    case Op::SignExtend: return a >> (width - 1) ? UINT64_MAX : a;
    default: return isComparison(op) ? 1 : maskOf(width);
    }
}

/// Products, quotients and remainders at widths above 64, with the meanings of the table.
Limbs evaluateWide(Op op, unsigned width, LimbSpan a, LimbSpan b);

} // namespace sluice::logic
