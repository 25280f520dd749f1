#pragma once

#include "report/results.h"

namespace sluice::report {

/// One self-contained page, which plays a window of the run. Adds a warning if Graphviz is not
/// there to draw the circuit, or if the run has none of those cycles.
std::string writePage(const Profiled& found, const Supervision& supervision,
                      std::vector<Diagnostic>& warnings);

} // namespace sluice::report
