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
    bool triedAll = false; ///< each stalled channel was given room, in a run that came to an end
    /// If outputs are only taken together: those that lack tokens although nothing else is stuck,
    /// and how many they get.
    std::vector<std::pair<size_t, uint64_t>> shortResults = {};
};

/// Follows the waits of a run that hangs, and then tries whether room cures it.
Deadlock explainDeadlock(Run& hung);

/// Runs again with each output taken by itself, to see whether one of them just gets too few
/// tokens.
void findShortResults(const Run& hung, Deadlock& deadlock);

/// Tries more room on each stalled channel, for as long as a person would wait.
void seekCure(const Run& hung, Deadlock& deadlock);

/// Adds the cause to the error of a run that hangs.
void explain(Diagnostic& error, const Circuit& circuit, const Deadlock& deadlock);

/// "fork %copy holds %x = 1, and waits for room on %copy#0"
std::string describe(const Circuit& circuit, const Wait& wait);

/// A note at each op of the ring or chain, and then what would help.
std::vector<Diagnostic> notesOn(const Circuit& circuit, const Deadlock& deadlock);

} // namespace sluice::analysis
