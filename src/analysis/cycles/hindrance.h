#pragma once

#include "analysis/deadlock.h"

namespace sluice::analysis {

/// Why a unit does not fire in one cycle.
struct Hindrance {
    /// All that the unit lacks, and then the way on from the first of that.
    std::vector<Wait> waits = {};
    UnitId last = {};
    std::string end = {}; ///< what there is to say of that unit, such as "has no token left"
};

/// Of the cycle that a run with the probe `data` does next.
Hindrance hindranceOf(Run& run, UnitId unit);

} // namespace sluice::analysis
