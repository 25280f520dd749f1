#pragma once

#include "analysis/tokens/lockstep.h"
#include "analysis/tokens/why.h"

namespace sluice::analysis {

/// The first token of a bad circuit that is not that of a good one.
struct Difference {
    enum class Cause : uint8_t {
        Op,      ///< it got the same, and gave something else
        Wiring,  ///< it got its operands from other places
        Width,   ///< it is too narrow for the value
        Race,    ///< a load or a store came at another time
        Order,   ///< tokens reached a merge in another order
        Missing, ///< the token never comes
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
    std::array<std::optional<Making>, 2> stores = {};
};

struct Diff {
    Lockstep runs;
    bool sameOutcome = false;
    std::optional<Difference> first = {};
    size_t unpaired = 0; ///< ops of the bad circuit
};

Diff findDifference(const Experiment& good, const Experiment& bad, uint64_t maxCycles);

} // namespace sluice::analysis
