#pragma once

#include "logic/operators.h"

namespace sluice::engine {

/// An index into `State::slots`: a register, an argument of a call or a report, or a scratch
/// value, which lasts for one cycle.
enum Slot : uint32_t {};

constexpr Slot slotAt(size_t index) {
    return static_cast<Slot>(index);
}

/// The operators have the codes that `logic::Op` gives them, and set `to` from `a`, `b` and `c`.
enum class Code : uint8_t {
#define SLUICE_ROW(name, arity, value) name,
    SLUICE_OPERATORS(SLUICE_ROW)
#undef SLUICE_ROW
        Move, ///< `to` = `a`
    Constant, ///< `to` = the number whose halves are `a` and `b`
    Read,     ///< `to` = array number `b` at address `a`
    Call,     ///< `to` = function number `b` of the `c` slots from `a` on
    Guard,    ///< goes on if `a` is the number `b`, and otherwise at instruction `to`
    Write,    ///< array number `to` at address `a` = `b`
    Report,   ///< gives the tag `to` and the `c` slots from `a` on to the listener
    Step,     ///< device number `to`
    Pause,    ///< after this cycle
    End,      ///< of path `a`, which has `b` instructions. The next state is `to`
    Miss,     ///< nothing has been recorded from here on
};

/// One step of a recorded cycle. All guards of a cycle come before anything that changes a
/// register or an array, so a cycle that misses can be started again.
struct Instruction {
    Code code = Code::Miss;
    uint8_t width = 64;
    uint32_t to = 0;
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t c = 0;

    uint64_t constant() const { return uint64_t{b} << 32 | a; }
};

} // namespace sluice::engine
