#pragma once

#include "simulation/outcome.h"
#include "sluice/results.h"

namespace sluice::report {

using found::Mismatch;

struct Verdict {
    static constexpr size_t mostListed = 20;

    size_t checked = 0;               ///< a result, a memory or a channel counts as one
    size_t differences = 0;           ///< each word counts
    std::vector<Mismatch> mismatches; ///< the first of them
    std::vector<Diagnostic> warnings;
};

/// A line for each mismatch.
std::string describeDifferences(const Verdict& verdict, std::string_view indent = "");

/// A tally as reports give it: count, first cycle and last cycle, or three zeros.
std::array<int64_t, 3> countFirstLast(const Circuit& circuit, const Tally& tally);

} // namespace sluice::report
