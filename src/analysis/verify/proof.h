// Whether one run stands for every timing.
//
// A network of patient units gives the same tokens under every timing, and hangs under all or
// none, as long as each place that can tell the time gets its tokens in one order. If the causal
// order of one run keeps all those orders, no other run can be the first to depart from it.
#pragma once

#include "analysis/verify/network.h"

namespace sluice::verify {

struct Scope {
    bool anyBuffers = false; ///< channels may get room and delay, beside the ports' pauses
    IdVector<MemoryId, bool> memories; ///< those whose last words are a part of the outcome
};

/// A token that another could overtake, if it came later.
struct Aim {
    ChannelId channel;
    uint64_t cycle = 0;
};

struct Proof {
    std::vector<Obstacle> obstacles = {};
    std::vector<Aim> aims = {};
    bool hasFollowedOrder = false; ///< so a place that is no obstacle is settled
    bool forAnyInput = false; ///< nothing in the circuit can tell the time, whatever it is given

    bool holds() const { return obstacles.empty(); }
};

/// The experiment must finish within `maxCycles`.
Proof prove(const Experiment& experiment, const Scope& scope, uint64_t maxCycles);

} // namespace sluice::verify
