#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "circuit/circuit.h"

namespace sluice::report {

/// How a drawing marks the circuit. By default it is the plain graph.
struct Marks {
    IdVector<UnitId, double> heat = {}; ///< from 0 to 1
    std::set<ChannelId> path = {};
    bool withNeighbours = true;
    /// Each unit and channel has a class such as `u12` or `c7`, and a unit is a link to `anchorOf`
    /// it.
    bool forPage = false;
};

/// The fragment of the page's address that shows a unit or a channel, and its line.
std::string anchorOf(const Circuit& circuit, UnitId unit, ChannelId channel = {});

/// Some units in Graphviz's language. Their neighbours are drawn in grey. The `holders` get a
/// line for the page to write their tokens in.
std::string writeDot(const Circuit& circuit, std::span<const UnitId> units, const Marks& marks = {},
                     const std::set<UnitId>& holders = {});

/// Lays graphs out with Graphviz's `dot`. Gives an `<svg>` element for each, without ids, or none
/// if it fails.
std::vector<std::string> layOut(const std::vector<std::string>& graphs);

} // namespace sluice::report
