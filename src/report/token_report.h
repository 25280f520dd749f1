#pragma once

#include "analysis/tokens/diff.h"
#include "report/json.h"

namespace sluice::report {

/// The steps as a tree, with their lines. Unless it is to be `whole`, it fits a screen, and does
/// not follow conditions.
std::string drawSteps(const Circuit& circuit, std::span<const analysis::Step> steps, bool whole);
Json toJson(const Circuit& circuit, std::span<const analysis::Step> steps);

/// The first difference, with a note on its twin and on each of its operands.
Diagnostic describe(const Circuit& good, const Circuit& bad,
                    const analysis::Difference& difference);
std::string summarise(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);
Json toJson(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);

} // namespace sluice::report
