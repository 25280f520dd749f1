#pragma once

#include "analysis/sizing/sizing.h"

namespace sluice::analysis {

using Slots = std::vector<uint64_t>; ///< at each site

/// What one circuit does on some cases.
struct Measurement {
    SizeFigures figures = {};
    std::vector<uint64_t> cycles = {}; ///< of each case that was run
    std::vector<Words> values = {};

    bool finished() const { return figures.status == Status::Finished; }
};

struct Measuring {
    std::span<const uint64_t> bounds = {}; ///< the most cycles that each case may take
    bool partial = false;    ///< the runs end before their inputs do, so the memories do not count
    bool timesHangs = false; ///< when a hang began takes another run to tell
    Watcher* watcher = nullptr;
};

/// Runs the circuit of `variant` on each case, up to the first that does not finish.
Measurement measure(const Experiment& variant, std::span<const SizingCase> cases,
                    const Measuring& how);

} // namespace sluice::analysis
