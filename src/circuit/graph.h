#pragma once

// This header is slow to compile. Include it only where a graph algorithm runs.

#include <boost/graph/compressed_sparse_row_graph.hpp>

#include "circuit/reach.h"

namespace sluice {

/// A circuit for the algorithms of Boost.Graph. A vertex is the index of a unit, and an edge has
/// its channel as its property.
using TokenGraph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, ChannelId,
                                       boost::no_property, uint32_t, uint32_t>;

/// The graph of the channels that `wanted` picks, with edges that point the given way.
TokenGraph tokenGraph(const Circuit& circuit, Direction direction,
                      const std::function<bool(ChannelId)>& wanted);

/// For each unit, a number that it shares with just those that lie on a ring with it.
std::vector<uint32_t> componentsOf(const TokenGraph& graph);

} // namespace sluice
