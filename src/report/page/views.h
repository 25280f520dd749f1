#pragma once

#include "analysis/profile/profile.h"
#include "report/dot.h"
#include "report/report.h"

namespace sluice::report {

/// A part of the circuit that is small enough to lay out and to read.
struct View {
    std::string title;
    std::vector<UnitId> units;
    Marks marks;
};

struct Views {
    Views(const EndedRun& report, const analysis::Profile& profile);

    /// The deadlock if there is one, the rings of the loops, and then the circuit part by part.
    std::vector<View> all;
    std::vector<std::optional<size_t>> ofLoops;
    size_t undrawn = 0; ///< units
};

} // namespace sluice::report
