#pragma once

#include "simulation/outcome.h"

namespace sluice::analysis {

struct Wait {
    UnitId unit;
    bool forRoom; ///< and not for a token
    ChannelId channel;
    UnitId on;
    std::string state; ///< of `unit`, in its own terms
};

/// The cause of a hang, without what is only stuck behind it. Each wait is on the unit of the next.
struct Deadlock {
    std::vector<Wait> waits;
    bool ring = false; ///< otherwise it ends at a unit that will never give another token
    ChannelId cure;    ///< where more room lets the run finish, if one channel is enough
    uint64_t cureSlots = 0;
};

/// Runs the circuit again, to the cycle in which `hung` was found to hang, and follows the waits.
Deadlock explainDeadlock(const Simulation& hung);

/// A note at each op of the ring or chain, and then what would help.
std::vector<Diagnostic> notesOn(const Circuit& circuit, const Deadlock& deadlock);

} // namespace sluice::analysis
