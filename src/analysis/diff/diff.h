#pragma once

#include "analysis/diff/lockstep.h"
#include "analysis/tokens/why.h"

namespace sluice::analysis {

/// Where a bad circuit departs from a good one.
struct Difference {
    enum class Cause : uint8_t {
        Op,      ///< it got the same, and gave something else
        Wiring,  ///< it got its operands from other places
        Width,   ///< it is too narrow for the value, or widens it in the wrong way
        Race,    ///< a load or a store came at another time
        Order,   ///< tokens reached a merge in another order
        Missing, ///< the token never comes
        Late,    ///< the run ends before a store writes
    };
    /// Why it is believed that this is what makes the outcomes differ.
    enum class Evidence : uint8_t {
        None,
        Undone,           ///< with the op and the operands of its twin, the outcomes are equal
        UndoneWithOthers, ///< so they are if other ops get that too, but not without this one
        GoodTokens,       ///< so they are if its consumers get the good circuit's tokens
        RunOn,            ///< the word is right once the circuit has come to rest
        SameGraph,        ///< the circuits differ only in their plumbing, so it must be timing
    };
    struct Value {
        Type type;
        Limbs limbs;
    };

    Cause cause = Cause::Op;
    UnitId unit;
    Token token;
    uint64_t step = 0; ///< for a missing one, that of the good run
    UnitId twin = {};  ///< in the good circuit
    std::optional<Value> expected = {}, actual = {};
    std::vector<Step> operands = {};
    /// Of a race: the store that decided the word in each run, if any did.
    std::array<std::optional<Maker>, 2> stores = {};
    Evidence evidence = Evidence::None;
};

struct Diff {
    Lockstep runs;
    /// The statuses, the outputs and the memories differ. Where the good run was cut short, a token
    /// must differ too.
    bool outcomesDiffer = false;
    std::optional<Difference> first = {};
    std::optional<Difference> inner = {}; ///< if they do not, but an op gives another token
    size_t unpaired = 0;                  ///< ops of the bad circuit
};

/// The two must have the same ports and memories, in the same order.
Diff findDifference(const Experiment& good, const Experiment& bad, uint64_t maxCycles);

} // namespace sluice::analysis
