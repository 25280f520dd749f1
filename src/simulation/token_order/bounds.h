#pragma once

#include "simulation/token_order/flow.h"

namespace sluice::token_order {

/// Of two slots: `later >= earlier + distance`.
struct Bound {
    Slot later, earlier;
    int32_t distance;

    bool holds(LimbSpan slots) const {
        return static_cast<int64_t>(slots[later] - slots[earlier]) >= distance;
    }
};

/// Drops the maxima of which one side always wins, and loads one slot for all that move in step.
/// Most of what buffers remember then matters no more. The flow is right only if it is entered at
/// its head, where the bounds that this gives must hold.
///
/// `slots` are a state at the head. The cost grows with the square of the times that are looked at
/// together, so that is limited.
std::vector<Bound> applyBounds(Flow& flow, const Graph& graph, LimbSpan slots);

} // namespace sluice::token_order
