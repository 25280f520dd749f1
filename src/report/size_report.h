#pragma once

#include "analysis/sizing/sizing.h"
#include "sluice/results.h"

namespace sluice::report {

/// What `size` has found.
struct SizeResult {
    found::Sizing record;
    std::string text;
    std::vector<std::string> textsOfFront;
};

/// The sites are those of the circuit.
found::Sizing recordOf(const Circuit& circuit, std::span<const Site> sites,
                       const analysis::Sizing& sizing);
/// Says where the result has less latency than the file, which may be an operator's.
std::optional<Diagnostic> noteOnLatency(const Circuit& circuit, std::span<const Site> sites,
                                        const analysis::Sizing& sizing);
std::string summarise(const found::Sizing& sizing);

} // namespace sluice::report
