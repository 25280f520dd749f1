#pragma once

#include <boost/dynamic_bitset.hpp>

#include "simulation/token_order/graph.h"

namespace sluice::token_order {

/// A time, as a distance from another.
struct Term {
    uint32_t base = none;
    int64_t offset = 0;
};

/// Blocks that lead from marking to marking, and in the end back to the first, the *head*. A
/// marking comes before all that are reached only through it.
struct Flow {
    struct Edge {
        uint32_t from, to;
        code::Block block;
        uint64_t runs; ///< while it was learned
    };
    /// Of the slots of time that some block loads or stores, by their positions in `times`.
    using Times = boost::dynamic_bitset<>;

    Flow(const Graph& graph, uint32_t count, std::vector<Edge> all);

    /// For each marking, the times whose values can still matter to the data, or to one that is
    /// `kept`.
    std::vector<Times> liveTimes(const Times& kept) const;

    uint32_t markings;
    std::vector<Edge> edges; ///< by the marking that they start from
    std::vector<Slot> times;
    std::vector<uint32_t> timeOf; ///< for each slot of the graph, its position in `times`, or none
};

/// The same block, simplified, with constant offsets moved out of maxima and selects. A slot is
/// loaded as what `alias` gives for it.
code::Block normalised(const code::Block& block, const std::function<Term(Slot)>& alias = {});

} // namespace sluice::token_order
