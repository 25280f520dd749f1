#pragma once

#include "circuit/circuit.h"

namespace sluice::analysis {

/// Whether a unit only hands tokens on, so that a compiler may add it or take it away.
bool isPlumbing(const Unit& unit);

enum class Resizes : uint8_t { Kept, PassedOver };

/// The output that a channel's tokens come from, behind any plumbing. It has no unit if that forms
/// a ring.
Pin sourceOf(const Circuit& circuit, ChannelId channel, Resizes resizes);

/// A circuit without its plumbing.
struct Skeleton {
    /// One end of a connection, as the unit at the other end sees it.
    struct Neighbour {
        UnitId unit;
        bool isSource = false; ///< it gives the tokens
        uint32_t output = 0, input = 0;
    };

    Skeleton(const Circuit& whole, Resizes resizes);

    const Circuit& circuit;
    std::vector<UnitId> units;
    IdVector<UnitId, std::vector<Neighbour>> neighbours;
};

} // namespace sluice::analysis
