#pragma once

#include "analysis/diff/skeleton.h"

namespace sluice::analysis {

/// The units of one circuit that stand for those of another: their twins. Plumbing has none.
struct Pairing {
    /// By `handshake.name` where both have it, and otherwise by their places in the graphs. It gets
    /// through other buffers, forks, names and widths, and through ops that differ or are wired in
    /// another way. Ports and memories pair by their positions.
    Pairing(const Circuit& good, const Circuit& bad);

    IdVector<UnitId, UnitId> inGood; ///< for each unit of the bad circuit
    IdVector<UnitId, UnitId> inBad;  ///< and the other way round
};

/// The circuit with its ports and memories in the order of those of `good` that have their names.
/// The others keep their order. Throws if the two then differ in their types.
Circuit withPortsOf(const Circuit& good, Circuit bad);

} // namespace sluice::analysis
