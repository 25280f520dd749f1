#pragma once

#include "simulation/run.h"

namespace sluice {

/// All that a run gave.
struct Outcome {
    Status status = Status::Finished;
    /// For a deadlock, the first cycle in which nothing that the outputs need moves.
    uint64_t cycles = 0;
    std::vector<units::Delivery> results;
    IdVector<MemoryId, Words> memories;
    IdVector<ChannelId, Tally> transfers; ///< within `cycles`; empty unless they were counted
    /// The warnings, and then the error that ended the run, if any.
    std::vector<Diagnostic> diagnostics;

    /// Whether the results and the memories are the same, whatever the timing.
    bool hasValuesOf(const Outcome& other) const;
};

/// Reads the outcome off a run, which is stopped if it has not ended.
Outcome outcomeOf(Run& run);

/// Whether a run hangs only because every token has left the circuit.
bool hasRunDry(Run& run);

/// The warnings of a run so far, by cycle.
std::vector<Diagnostic> warningsOf(Run& run);

/// Runs a circuit to its end, or for `maxCycles`.
Outcome simulate(const Experiment& experiment, const Probes& probes = {},
                 uint64_t maxCycles = UINT64_MAX);

} // namespace sluice
