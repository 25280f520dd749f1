#pragma once

// The straight-line IR. Both fast tiers turn their cycles into *blocks*, the passes of passes.h
// improve those, and a back end (program.h) runs them.
//
// A block stands for one or more cycles, or for a part of one. It has no branches but its *exits*,
// and they all come before its first *effect*. So a block either happens as a whole or leaves no
// trace, and no pass has to keep a state up to date for the middle of one.

#include <array>
#include <string>

#include "logic/operators.h"

namespace sluice::engine::code {

/// The result of an instruction, by its position in the block. Operands come before their users.
using Value = uint32_t;
constexpr Value noValue = UINT32_MAX;

/// The operators have the numbers and the meanings that `logic::Op` gives them. Below, `a`, `b` and
/// `c` are the operands, and `n` is the instruction's number. A condition is 0 or 1.
enum class Kind : uint8_t {
#define SLUICE_ROW(name, arity, value) name,
    SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
        Constant, ///< `n`
    Load,         ///< slot `n` of the state. It comes before any store to that slot
    Pick,         ///< one of two slots, which are the halves of `n`: `a` is 0, or their distance
    Read,         ///< word `a` of array `n`
    Call,         ///< function `n` of the list
    Field, ///< what is at the address `a + n`, and never changes: 1, 4 or 8 bytes, by its width

    // The exits. They go to the target in the lower half of `n`.
    Guard,  ///< exits unless `a` is `b`
    Lookup, ///< pointer `b` of the row at address `a`. If that is null, the table in the upper half
            ///< of `n` is asked to fill it, and the block exits if it will not

    // The effects.
    Store,  ///< slot `n` becomes `a`. A block has one at most for each slot
    Put,    ///< the same for the slot in the lower half of `n`, if `b` is its distance from that in
            ///< the upper half. If `b` is 0, the latter gets `a`, and nothing may read that
    Write,  ///< word `a` of array `n` becomes `b`
    Count,  ///< adds this cycle to the `Tally` that ends at the address `a`, but for its `first`
    Report, ///< if the first of the list holds, reports the rest. The tag is the lower half of `n`,
            ///< and the upper half is the cycle within the block
    Step,   ///< if `a` holds, device `n` steps. Only other steps may follow
};

constexpr Kind kindOf(logic::Op op) {
    return static_cast<Kind>(op);
}

/// Where to go on: at a block of the same program, or back in the tier, which gets a number.
struct Target {
    static constexpr uint32_t outside = uint32_t{1} << 31;
    uint32_t bits = outside;

    static Target block(size_t index) { return {static_cast<uint32_t>(index)}; }
    static Target leave(uint32_t number) { return {number | outside}; }
    bool leaves() const { return (bits & outside) != 0; }
    uint32_t number() const { return bits & ~outside; }
    bool operator==(const Target&) const = default;
};

struct Instruction {
    Kind kind = Kind::Constant;
    uint8_t width = 64; ///< of an operator's operands, or else of the result
    uint8_t count = 0;  ///< of operands. With a list, those two are its start and its length
    std::array<Value, 3> operands = {};
    uint64_t number = 0;

    bool isOperator() const { return kind < Kind::Constant; }
    logic::Op op() const { return static_cast<logic::Op>(kind); }
    bool hasList() const { return kind == Kind::Call || kind == Kind::Report; }
    bool isExit() const { return kind == Kind::Guard || kind == Kind::Lookup; }
    bool stores() const { return kind == Kind::Store || kind == Kind::Put; }
    bool isEffect() const { return kind >= Kind::Store; }
    uint32_t lower() const { return static_cast<uint32_t>(number); }
    uint32_t upper() const { return static_cast<uint32_t>(number >> 32); }
    Target target() const { return {lower()}; }
    bool operator==(const Instruction&) const = default;
};

struct Block {
    std::vector<Instruction> code;
    std::vector<Value> lists;
    uint32_t cycles =
        1; ///< with 0, it goes on with the cycle of the block before, and cannot report
    Target next;
    Target tooLong;       ///< taken at once if fewer than `cycles` are left to run
    bool counted = false; ///< the program keeps a tally of its runs

    std::span<const Value> operands(const Instruction& i) const {
        return i.hasList() ? std::span(lists).subspan(i.operands[0], i.operands[1])
                           : std::span<const Value>(i.operands.data(), i.count);
    }

    Value add(Kind kind, unsigned width, std::span<const Value> operands, uint64_t number = 0);
    Value add(Kind kind, unsigned width, std::initializer_list<Value> operands,
              uint64_t number = 0) {
        return add(kind, width, std::span(operands), number);
    }
    Value constant(uint64_t value) { return add(Kind::Constant, 64, {}, value); }
    /// Adds an instruction of another block, in which the operand `v` is `became[v]` here.
    Value copy(const Block& from, const Instruction& i, std::span<const Value> became);
    /// A block without instructions that is otherwise like this one.
    Block emptied() const { return {{}, {}, cycles, next, tooLong, counted}; }
};

/// One line for each instruction, as in `v2 = Add.32 v0, v1`.
std::string toText(const Block& block);

} // namespace sluice::engine::code
