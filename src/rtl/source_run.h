#pragma once

#include "rtl/exercise.h"
#include "rtl/workshop.h"

namespace sluice::rtl {

/// Simulates the VHDL itself with GHDL, on the inputs of a recording. Unknown bits match anything.
///
/// Random inputs can stop a simulation, as by an index out of range. `leastCycles` must come before
/// that, or else it throws `ToolFailure`.
std::optional<Departure> compareSource(const Recording& recording, const Part& part,
                                       const Connections& connections, size_t leastCycles,
                                       const std::atomic<bool>& cancelled);

} // namespace sluice::rtl
