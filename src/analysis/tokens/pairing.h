#pragma once

#include "circuit/circuit.h"

namespace sluice::analysis {

/// The units of one circuit that stand for those of another. Forks, buffers and sinks have no
/// partners.
struct Pairing {
    /// By `handshake.name` where both have it, and otherwise by their places in the graphs. It gets
    /// through other buffers, forks, names and widths, and through some ops that differ.
    Pairing(const Circuit& good, const Circuit& bad);

    IdVector<UnitId, UnitId> inGood; ///< for each unit of the bad circuit
};

/// Whether a unit only hands tokens on, so that a compiler may add it or take it away.
bool isPlumbing(const Circuit& circuit, const Unit& unit);

} // namespace sluice::analysis
