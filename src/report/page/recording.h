#pragma once

#include <set>

#include "report/results.h"

namespace sluice::report {

/// The cycles that a page plays, as recording.js reads them.
struct Recording {
    /// Without a window, it takes the cycles round the hang, the fault, or the middle of the
    /// slowest loop.
    Recording(const Profiled& found, const Supervision& supervision);

    uint64_t cycles = 0;
    std::string json;         ///< it can stand inside a script
    std::set<UnitId> holders; ///< the units that have something inside them to show
};

} // namespace sluice::report
