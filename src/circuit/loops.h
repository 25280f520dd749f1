#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// A loop of the program, by the unit that all its iterations pass.
struct Loop {
    UnitId header; ///< a merge or a mux; for a plain ring, the buffer that has its first tokens
    std::vector<ChannelId> backEdges;
    std::vector<UnitId> companions = {}; ///< the other muxes of its decision
};

/// An input of a merge or a mux is a back edge if it can get no token before that unit has fired.
/// The muxes that one decision steers are one loop.
std::vector<Loop> findProgramLoops(const Circuit& circuit);

} // namespace sluice
