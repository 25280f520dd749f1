#pragma once

#include "engine/code/block.h"

namespace sluice::engine::native {

using code::Block;
using code::Instruction;
using code::Kind;
using code::Value;

/// Where the values of a block are needed, once its instructions are chosen.
///
/// A value that is *folded* gets no code of its own, but becomes part of the instructions that use
/// it: a comparison sets the flags for a jump or a move, a small shift is part of a sum,
/// and a field is read where it is used. Its operands are then needed there.
class Uses {
public:
    static constexpr Value never = code::noValue;

    /// Those that are `handedOn` are needed behind the last instruction.
    Uses(const Block& block, std::span<const Value> handedOn);

    bool isFolded(Value value) const { return folded_[value] != 0; }
    /// Whether anything but arithmetic on floats gets to see its bits.
    bool showsBits(Value value) const { return showsBits_[value] != 0; }

    /// The first instruction that needs a value, of those that have not been passed.
    Value next(Value value) const {
        return cursors_[value] < ends_[value] ? positions_[cursors_[value]] : never;
    }
    Value last(Value value) const {
        return next(value) == never ? 0 : positions_[ends_[value] - 1];
    }

    /// Moves on from an instruction, and gives `release` each value that it was the last to need.
    template <class Release>
    void pass(Value position, Release release) {
        forEachNeeded(position, [&](Value value) {
            if (++cursors_[value] == ends_[value])
                release(value);
        });
    }

private:
    void chooseFolded();

    template <class Visit>
    void forEachNeeded(Value user, Visit visit) const {
        for (const Value operand : block_.operands(block_.code[user])) {
            visit(operand);
            if (isFolded(operand))
                forEachNeeded(operand, visit);
        }
    }

    const Block& block_;
    std::vector<uint8_t> folded_;
    std::vector<uint8_t> showsBits_;
    std::vector<uint32_t> cursors_;
    std::vector<uint32_t> ends_;
    std::vector<Value> positions_;
};

/// Whether the flags can stand for an instruction's result.
inline bool setsFlags(const Instruction& i) {
    return i.isOperator() && isComparison(i.op()) && i.kind != Kind::FEq;
}

} // namespace sluice::engine::native
