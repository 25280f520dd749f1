#pragma once

#include "circuit/circuit.h"

namespace sluice::report {

/// How a drawing marks the circuit. By default it is the plain graph.
struct Marks {
    IdVector<ChannelId, double> stalled = {}; ///< each channel's share of stalled cycles
    IdVector<UnitId, bool> culprits = {};
    bool linksToLines = false;
};

/// Some units in Graphviz's language. Their neighbours are drawn too, in grey.
std::string writeDot(const Circuit& circuit, std::span<const UnitId> units,
                     const Marks& marks = {});

/// Lays graphs out with Graphviz's `dot`. Gives an `<svg>` element for each, or none if it fails.
std::vector<std::string> layOut(const std::vector<std::string>& graphs);

} // namespace sluice::report
