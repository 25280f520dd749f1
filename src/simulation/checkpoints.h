#pragma once

#include <map>

#include "simulation/run.h"

namespace sluice {

/// Takes a run back to any multiple of a stride, in bounded memory.
///
/// On its way to a step it leaves snapshots, at half of the distance that remains each time. So
/// going back through a whole run costs only a few runs. What the outputs have delivered is
/// forgotten.
class Checkpoints {
public:
    /// The run must be before its first cycle.
    Checkpoints(Run& run, uint64_t stride);

    /// The step must be one that the run reaches.
    void seek(uint64_t step);
    /// The state there. It lasts until the next call.
    const engine::State& stateAt(uint64_t step);
    /// The last multiple of the stride, before `end`, at which `isEarly` holds. It must hold at the
    /// start, and not again once it has failed.
    uint64_t lastWhere(uint64_t end, const std::function<bool(const engine::State&)>& isEarly);

private:
    void save();

    Run& run_;
    uint64_t stride_;
    size_t most_;
    std::map<uint64_t, Run::Snapshot> saved_;
};

/// Runs up to a step, which counts from reset.
inline void runToStep(Run& run, uint64_t step) {
    if (step > run.steps())
        run.run(run.cyclesIn(step));
}

} // namespace sluice
