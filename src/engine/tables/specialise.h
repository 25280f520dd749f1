#pragma once

#include "engine/tables/sample.h"

namespace sluice::engine::tables {

/// What is left of a netlist if some control signals keep their values. Idle units are gone, and
/// so are probes that do not fire and the second halves of buffers that do not fill.
struct Residue {
    /// Nodes and effects only: registers, arrays and the rest are those of the whole. It pauses in
    /// each cycle in which an assumption fails, and nothing else of such a cycle is right.
    logic::Netlist netlist;
    /// For each of its signals, one of the whole that has the same value, or `noSignal`.
    std::vector<logic::Signal> origins;

    struct Frozen {
        uint32_t reg;
        uint64_t value;
    };
    /// Registers that it takes for constants. It is right only from a state in which they are so.
    std::vector<Frozen> frozen;
};

/// The sample's last cycle must have led to the `slots`.
Residue specialise(const logic::Netlist& whole, const std::vector<bool>& assumed,
                   const Sample& sample, LimbSpan slots);

} // namespace sluice::engine::tables
