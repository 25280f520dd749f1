#pragma once

#include "circuit/unit.h"
#include "rtl/gates.h"

namespace sluice::rtl {

/// The equations of a unit that is made of these gates. If it has `values`, then those equations,
/// with no latency, compute its one result, and the gates only say when.
std::function<void(units::Wiring&)> equationsOf(std::shared_ptr<const Gates> gates,
                                                std::function<void(units::Wiring&)> values = {});

/// The registers that it shows in a waveform.
std::vector<RtlFinding::Register> registersOf(const Gates& gates);

} // namespace sluice::rtl
