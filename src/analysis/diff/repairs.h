#pragma once

#include "analysis/diff/alterations.h"
#include "analysis/diff/diff.h"
#include "analysis/trials.h"

namespace sluice::analysis {

/// Tries a claim about a bad circuit: it mends what is blamed, and sees whether the outcome is then
/// that of the good one.
class Repairs {
public:
    Repairs(const Experiment& good, const Experiment& bad, const Alterations& alterations,
            const Lockstep& runs, uint64_t maxCycles);

    /// The first of these ops for which it is enough to get the op and the operands of its twin.
    std::optional<UnitId> firstToUndo(const std::vector<UnitId>& ops) const;
    /// If it is enough for all of them to get that: the first that cannot be left out.
    std::optional<UnitId> firstOfAllToUndo(const std::vector<UnitId>& ops) const;
    /// The first for which it is enough that its consumers get the tokens of the good run.
    std::optional<size_t> firstToFeed(std::span<const Difference> suspects) const;

private:
    bool mends(const Trials& trials, const Edits& edits) const;
    Edits undoingAll(const std::vector<UnitId>& ops, UnitId except) const;
    std::vector<Twins> channelsToFeed(const Difference& suspect) const;
    Edits feeding(const Trials& trials, const Difference& suspect) const;

    const Experiment& good_;
    const Alterations& alterations_;
    const Outcome& wanted_;
    Trials trials_;
    uint64_t patience_; ///< in cycles
};

} // namespace sluice::analysis
