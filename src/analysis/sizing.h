#pragma once

#include "circuit/rewriter.h"
#include "simulation/outcome.h"

namespace sluice::analysis {

/// A set of inputs that the circuit is sized for.
struct SizingCase {
    Experiment experiment;
    uint64_t maxCycles = UINT64_MAX;
};

/// Over all cases: the first status that is not `Finished`, and the most cycles.
struct SizeFigures {
    Status status = Status::Finished;
    uint64_t cycles = 0;
    uint64_t slots = 0;
};

struct Sizing {
    std::string text;
    SizeFigures before, after;
    uint64_t simulations = 0;
    /// Where room cannot cure a hang: the circuit with plenty of it everywhere, to explain that on.
    std::optional<Circuit> incurable;
};

/// Finds as few slots as it can that finish within `target` cycles, or as soon as possible, and
/// give the same values.
Sizing sizeBuffers(const Rewriter& rewriter, std::span<const SizingCase> cases,
                   std::optional<uint64_t> target);

} // namespace sluice::analysis
