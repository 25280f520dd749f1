#pragma once

#include "circuit/rewriter.h"
#include "simulation/outcome.h"

namespace sluice::analysis {

/// A set of inputs that the circuit is sized for.
struct SizingCase {
    std::shared_ptr<const Stimulus> stimulus;
    uint64_t maxCycles = UINT64_MAX;
};

/// Over all cases: the first status that is not `Finished`, and the most cycles.
struct SizeFigures {
    Status status = Status::Finished;
    uint64_t cycles = 0;
    uint64_t slots = 0;
    uint64_t entries = 0; ///< of queues
    uint64_t bits = 0, queueBits = 0;

    /// What sizing minimises. A slot for control has no bits, but is not free either.
    std::pair<uint64_t, uint64_t> cost() const { return {bits + queueBits, slots + entries}; }
};

/// A circuit that sizing has found.
struct SizedPoint {
    SizeFigures figures = {};
    std::vector<uint64_t> slots = {}; ///< at each site
};

struct Sizing {
    std::string text = {};
    SizeFigures before = {}, after = {};
    std::vector<uint64_t> slots = {}; ///< of that text, at each site
    uint64_t simulations = 0;
    bool incurable = false; ///< no room made it finish
    bool fragile = false;   ///< it fails under some pauses that the file survives
    /// The cycles before and after on each shuffle of the data. Before, it may have hung.
    std::vector<std::array<SizeFigures, 2>> shuffled = {};
    std::vector<SizedPoint> front = {}; ///< the fastest first

    /// If it is not 0, the search saw only this many tokens of each output.
    uint64_t prefix = 0;
};

struct SizingGoal {
    std::optional<uint64_t> target = {};
    bool front = false;
    uint64_t seed = 1;
    /// Is told the best so far, as often as the pulse.
    std::function<void(uint64_t simulations, const SizeFigures& best)> progress = {};
};

/// Finds slots of as few bits as it can that finish within the target, or as soon as possible, and
/// give the same values. On shuffles of the data they are no slower than the file. If something is
/// thrown, `result` has the best so far.
void sizeBuffers(const Experiment& file, const Rewriter& rewriter,
                 std::span<const SizingCase> cases, const SizingGoal& goal, Sizing& result);

} // namespace sluice::analysis
