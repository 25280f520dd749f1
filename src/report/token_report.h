#pragma once

#include "analysis/tokens/diff.h"
#include "report/json.h"

namespace sluice::report {

/// The steps as a tree, with their lines. No more than `most` of the nearest are shown.
std::string drawSteps(const Circuit& circuit, std::span<const analysis::Step> steps, size_t most);
Json toJson(const Circuit& circuit, std::span<const analysis::Step> steps);

/// The first difference, with a note on its twin and on each of its operands.
Diagnostic describe(const Circuit& good, const Circuit& bad,
                    const analysis::Difference& difference);
std::string summarise(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);
Json toJson(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);

} // namespace sluice::report
