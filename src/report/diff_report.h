#pragma once

#include "analysis/diff/diff.h"
#include "sluice/results.h"

namespace sluice::report {

/// The difference that was found, with notes on its twin, its operands and the evidence; and what
/// could not be compared.
std::vector<Diagnostic> notesOn(const Circuit& good, const Circuit& bad,
                                const analysis::Diff& diff);
std::string summarise(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);
found::Diff recordOf(const Circuit& good, const Circuit& bad, const analysis::Diff& diff);

} // namespace sluice::report
