#include <algorithm>
#include <optional>

#include "engine/code/passes.h"
#include "sluice/random.h"
#include "support/interner.h"

namespace sluice::engine::code {
namespace {

using logic::Op;

/// The comparison that holds of `b` and `a` just when this one does not hold of `a` and `b`.
std::optional<Op> opposite(Kind comparison) {
    switch (comparison) {
    case Kind::Eq: return Op::Ne;
    case Kind::Ne: return Op::Eq;
    case Kind::LtU: return Op::LeU;
    case Kind::LeU: return Op::LtU;
    case Kind::LtS: return Op::LeS;
    case Kind::LeS: return Op::LtS;
    default: return {};
    }
}

class Simplification {
public:
    explicit Simplification(const Block& block) : out_(block.emptied()), table_(block.code.size()) {
        out_.code.reserve(block.code.size());
        bits_.reserve(block.code.size());
        std::vector<Value> became(block.code.size());
        for (Value value = 0; value < became.size(); ++value) {
            Instruction i = block.code[value];
            if (i.hasList()) {
                became[value] = out_.copy(block, i, became);
                bits_.push_back(maskOf(i.width));
                continue;
            }
            for (Value& operand : std::span(i.operands).first(i.count))
                operand = became[operand];
            became[value] = add(i);
        }
    }

    Block take() { return std::move(out_); }

private:
    Value add(Instruction i) {
        const auto [a, b, c] = i.operands;
        switch (i.kind) {
        case Kind::Guard: return guard(i);
        case Kind::Store:
            return at(a).kind == Kind::Load && at(a).number == i.number ? noValue : append(i);
        case Kind::Step: return constantOf(a) == 0 ? noValue : append(i);
        case Kind::Write: ++writes_[i.number]; return append(i);
        case Kind::Put:
        case Kind::Count: return append(i);
        case Kind::Read: // an unused operand tells it from a read before a write
            i.operands[2] = writes_[i.number];
            return share(i);
        case Kind::Select: return select(a, b, c);
        default: return i.isOperator() ? apply(i.op(), i.width, a, i.count > 1 ? b : a) : share(i);
        }
    }

    Value guard(Instruction i) {
        const auto [a, b, c] = i.operands;
        if (a == b)
            return noValue;
        const auto wanted = constantOf(b);
        if (const auto inner = negated(a); inner && wanted) {
            i.operands = {*inner, constant(*wanted ^ 1), 0};
            return guard(i);
        }
        if ((at(a).kind == Kind::Eq && wanted == 1) || (at(a).kind == Kind::Ne && wanted == 0)) {
            i.operands = at(a).operands;
            return guard(i);
        }
        return share(i);
    }

    Value select(Value condition, Value ifTrue, Value ifFalse) {
        if (const auto known = constantOf(condition))
            return *known ? ifTrue : ifFalse;
        if (const auto inner = negated(condition))
            return select(*inner, ifFalse, ifTrue);
        if (at(ifTrue).kind == Kind::Select && at(ifTrue).operands[0] == condition)
            ifTrue = at(ifTrue).operands[1];
        if (at(ifFalse).kind == Kind::Select && at(ifFalse).operands[0] == condition)
            ifFalse = at(ifFalse).operands[2];
        if (ifTrue == ifFalse)
            return ifTrue;
        if (constantOf(ifTrue) == 1 && constantOf(ifFalse) == 0)
            return condition;
        if (const Instruction step = at(ifTrue); step.kind == Kind::Add &&
                                                 step.operands[0] == ifFalse &&
                                                 constantOf(step.operands[1]) == 1)
            return apply(Op::Add, step.width, ifFalse, condition);
        return share({Kind::Select, 1, 3, {condition, ifTrue, ifFalse}});
    }

    /// An operator with one operand has it twice.
    Value apply(Op op, unsigned width, Value a, Value b) {
        if (commutes(op) && constantOf(a))
            std::swap(a, b);
        const auto left = constantOf(a);
        const auto right = constantOf(b);
        if (left && right)
            return constant(evaluate(op, width, *left, *right, 0));
        if (op == Op::SignExtend && (width == 64 || bits_[a] >> (width - 1) == 0))
            return a;
        if (right)
            if (const auto simpler = withConstant(op, width, a, *right))
                return *simpler;
        if (a == b && (op == Op::And || op == Op::Or || op == Op::MaxU))
            return a;
        const auto count = static_cast<uint8_t>(arityOf(op));
        return share({kindOf(op), static_cast<uint8_t>(width), count, {a, count > 1 ? b : 0, 0}});
    }

    std::optional<Value> withConstant(Op op, unsigned width, Value a, uint64_t b) {
        const Instruction inner = at(a);
        if (absorbs(op, width, b))
            return constant(b);
        if (isNeutral(op, bits_[a] == 1 && isComparison(op) ? 1 : width, b))
            return a;
        if ((op == Op::And || op == Op::Xor || op == Op::Add || op == Op::Mul) &&
            inner.kind == kindOf(op) && inner.width == width)
            if (const auto first = constantOf(inner.operands[1]))
                return apply(op, width, inner.operands[0],
                             constant(evaluate(op, width, *first, b, 0)));
        switch (op) {
        case Op::And: return (bits_[a] & ~b) == 0 ? std::optional(a) : std::nullopt;
        case Op::Sub: return apply(Op::Add, width, a, constant(-b & maskOf(width)));
        case Op::Xor:
            if (const auto other = opposite(inner.kind); other && b == 1)
                return apply(*other, inner.width, inner.operands[1], inner.operands[0]);
            return {};
        case Op::Mul:
            // A chain of products and sums by constants then becomes one of each, and waits for
            // nothing in between.
            if (inner.kind == Kind::Add && inner.width == width && constantOf(inner.operands[1]) &&
                at(inner.operands[0]).kind == Kind::Mul &&
                constantOf(at(inner.operands[0]).operands[1]))
                return apply(Op::Add, width, apply(op, width, inner.operands[0], constant(b)),
                             apply(op, width, inner.operands[1], constant(b)));
            if (std::has_single_bit(b))
                return apply(Op::Shl, width, a, constant(std::countr_zero(b)));
            return {};
        case Op::DivU:
        case Op::RemU: return divide(op, width, a, b);
        default: return {};
        }
    }

    std::optional<Value> divide(Op op, unsigned width, Value a, uint64_t divisor) {
        if (std::has_single_bit(divisor))
            return op == Op::DivU ? apply(Op::ShrU, width, a, constant(std::countr_zero(divisor)))
                                  : apply(Op::And, width, a, constant(divisor - 1));
        if (divisor == 0 || width > 32)
            return {};
        // A reciprocal of twice the width, rounded up, errs too little to change a quotient.
        const Value quotient = apply(Op::MulHigh, 64, a, constant(UINT64_MAX / divisor + 1));
        return op == Op::DivU
                   ? quotient
                   : apply(Op::Sub, width, a, apply(Op::Mul, width, quotient, constant(divisor)));
    }

    const Instruction& at(Value value) const { return out_.code[value]; }
    Value constant(uint64_t value) { return share({Kind::Constant, 64, 0, {}, value}); }
    std::optional<uint64_t> constantOf(Value value) const {
        return at(value).kind == Kind::Constant ? std::optional(at(value).number) : std::nullopt;
    }
    /// The value that this one is with its lowest bit flipped.
    std::optional<Value> negated(Value value) const {
        const Instruction& i = at(value);
        return i.kind == Kind::Xor && constantOf(i.operands[1]) == 1 ? std::optional(i.operands[0])
                                                                     : std::nullopt;
    }

    Value share(const Instruction& i) {
        const auto [a, b, c] = i.operands;
        const uint64_t hash =
            Random::scramble((uint64_t{a} << 32 | b) + 0x9E3779B97F4A7C15 * i.number +
                             (uint64_t{c} << 24 ^ uint64_t(i.kind) << 56));
        const auto fresh = static_cast<Value>(out_.code.size());
        const Value value = table_.intern(hash, fresh, [&](Value v) { return at(v) == i; });
        return value == fresh ? append(i) : value;
    }

    Value append(const Instruction& i) {
        const auto [a, b, c] = i.operands;
        bits_.push_back(i.kind == Kind::Constant ? i.number
                        : i.isOperator()         ? possibleBits(i.op(), i.width, bits_[a], bits_[b],
                                                                bits_[c], at(b).kind == Kind::Constant)
                                                 : maskOf(i.width));
        out_.code.push_back(i);
        return static_cast<Value>(out_.code.size() - 1);
    }

    Block out_;
    std::vector<uint64_t> bits_; ///< that each value can have
    InternTable table_;
    std::unordered_map<uint64_t, uint32_t> writes_; ///< to each array so far
};

} // namespace

Block simplify(const Block& block) {
    return Simplification(block).take();
}

} // namespace sluice::engine::code
