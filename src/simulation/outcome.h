#pragma once

#include "simulation/simulation.h"

namespace sluice {

/// All that a run gave.
struct Outcome {
    Status status = Status::Finished;
    /// For a deadlock, the first cycle in which nothing that the outputs need moves.
    uint64_t cycles = 0;
    std::vector<units::Delivery> results;
    IdVector<MemoryId, Limbs> memories;
    IdVector<ChannelId, Tally> transfers; ///< empty unless they were counted
    /// The warnings, and then the error that ended the run, if any.
    std::vector<Diagnostic> diagnostics;
};

/// Reads the outcome off a simulation that has ended.
Outcome outcomeOf(Simulation& simulation);

/// Runs a circuit to its end, or for `maxCycles`.
Outcome simulate(const Circuit& circuit, const Stimulus& stimulus, const RunOptions& options = {},
                 uint64_t maxCycles = UINT64_MAX);

} // namespace sluice
