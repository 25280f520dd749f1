#pragma once

#include "simulation/outcome.h"

namespace sluice::analysis {

/// A channel of the good circuit, and the one of the bad circuit that should carry the same tokens.
struct Twins {
    ChannelId good, bad;
};

/// Whether two values agree in the bits that both have.
bool agree(LimbSpan one, const Type& oneType, LimbSpan other, const Type& otherType);

/// What two runs side by side have shown.
struct Lockstep {
    struct Side {
        Outcome outcome;
        uint64_t steps = 0;
    };
    struct Lag {
        Twins twins;
        uint64_t number;
        uint64_t goodStep, badStep;
    };

    struct Mismatch {
        Twins twins;
        uint64_t number = 0;
        uint64_t badStep = 0;
    };

    Side good, bad;
    /// The first token of each pair that differs, the earliest in the bad run first.
    std::vector<Mismatch> mismatches = {};
    /// The first token of the good run that the bad one gives later.
    std::optional<Lag> firstLag = {};
    /// Those on which one run got so far ahead that it was given up.
    std::vector<Twins> givenUp = {};
    bool cutShort =
        false; ///< the bad run went on for far longer than the good one, and was stopped
};

/// Runs both to their ends, and compares the tokens of the twins as they come.
Lockstep runInLockstep(const Experiment& good, const Experiment& bad, std::span<const Twins> twins,
                       uint64_t maxCycles);

} // namespace sluice::analysis
