// The runs say which ops to suspect, and the graphs which were altered. The one to be named is the
// first whose repair makes the outcomes equal.

#include "analysis/diff/diff.h"

#include <algorithm>

#include "analysis/diff/repairs.h"
#include "analysis/diff/suspects.h"

namespace sluice::analysis {
namespace {

using Evidence = Difference::Evidence;

/// No more ops are undone one by one.
constexpr size_t mostOpsTried = 48;

bool isOfTiming(const Difference& suspect) {
    using enum Difference::Cause;
    return suspect.cause == Race || suspect.cause == Order || suspect.cause == Missing;
}

Difference backedBy(Evidence evidence, Difference suspect) {
    suspect.evidence = evidence;
    return suspect;
}

/// Each op once, the likeliest first.
std::vector<Difference> allSuspects(Suspects& suspects, const Lockstep& runs,
                                    std::optional<Difference> first) {
    std::vector<Difference> all;
    const auto add = [&](std::optional<Difference> suspect) {
        if (suspect && std::ranges::count(all, suspect->unit, &Difference::unit) == 0)
            all.push_back(std::move(*suspect));
    };
    add(std::move(first));
    std::ranges::for_each(suspects.behindLaterWrongTokens(), add);
    if (all.empty() && runs.bad.outcome.status == Status::Finished)
        add(suspects.lastStore());
    if (all.empty())
        add(suspects.firstMissing());
    return all;
}

std::optional<Difference> findCause(const Circuit& bad, const Alterations& alterations,
                                    const Lockstep& runs, Suspects& suspects,
                                    const Repairs& repairs) {
    const std::optional<Difference> first = suspects.behindFirstWrongToken();
    if (first && isOfTiming(*first) && alterations.none())
        return backedBy(Evidence::SameGraph, *first);
    if (first && !isOfTiming(*first) && repairs.firstToUndo({first->unit}))
        return backedBy(Evidence::Undone, *first);

    const std::vector<Difference> all = allSuspects(suspects, runs, first);
    if (!all.empty() && all[0].evidence != Evidence::None)
        return all[0];
    if (!all.empty() && isOfTiming(all[0]) && alterations.none())
        return backedBy(Evidence::SameGraph, all[0]);

    std::vector<UnitId> ops;
    for (const Difference& suspect : all)
        if (!isOfTiming(suspect))
            ops.push_back(suspect.unit);
    for (const UnitId id : bad.units.ids())
        if ((alterations.hasOtherOp(id) || alterations.isRewired(id)) &&
            std::ranges::count(ops, id) == 0)
            ops.push_back(id);
    ops.resize(std::min(ops.size(), mostOpsTried));
    const auto shown = [&](UnitId id) {
        const auto known = std::ranges::find(all, id, &Difference::unit);
        return known != all.end() && !isOfTiming(*known) ? *known : suspects.showAltered(id);
    };
    if (const auto op = repairs.firstToUndo(ops))
        return backedBy(Evidence::Undone, shown(*op));
    if (const auto op = repairs.firstOfAllToUndo(ops))
        return backedBy(Evidence::UndoneWithOthers, shown(*op));
    if (const auto fed = repairs.firstToFeed(all))
        return backedBy(Evidence::GoodTokens, all[*fed]);
    return !all.empty() ? all[0] : !ops.empty() ? std::optional(shown(ops[0])) : std::nullopt;
}

Diff compareRuns(const Experiment& good, const Experiment& bad, const Alterations& alterations,
                 Comparable::Guesses guesses, uint64_t maxCycles) {
    const Comparable comparable(bad.circuit(), alterations, guesses);
    Diff diff{runInLockstep(good, bad, comparable.watched, maxCycles)};
    const Outcome& expected = diff.runs.good.outcome;
    const Outcome& actual = diff.runs.bad.outcome;
    const bool anyWrong = !diff.runs.mismatches.empty();
    const bool onlyFurther = expected.status == Status::Limit && !anyWrong &&
                             (actual.status == Status::Limit || actual.status == Status::Finished);
    diff.outcomesDiffer =
        (expected.status != actual.status || !expected.hasValuesOf(actual)) && !onlyFurther;
    if (!diff.outcomesDiffer && !anyWrong)
        return diff;

    Suspects suspects(good, bad, alterations, comparable, diff.runs);
    if (diff.outcomesDiffer)
        diff.first = findCause(bad.circuit(), alterations, diff.runs, suspects,
                               Repairs(good, bad, alterations, diff.runs, maxCycles));
    else if (auto inner = suspects.behindFirstWrongToken();
             inner && inner->cause != Difference::Cause::Order && !alterations.isNew(inner->unit))
        diff.inner = std::move(inner);
    return diff;
}

} // namespace

Diff findDifference(const Experiment& good, const Experiment& bad, uint64_t maxCycles) {
    const Circuit& circuit = bad.circuit();
    const Alterations alterations(good.circuit(), circuit);
    Diff diff = compareRuns(good, bad, alterations, Comparable::Guesses::Compared, maxCycles);
    // How far a loop runs ahead is a matter of time, so then only what is committed counts.
    const bool doubtful =
        diff.inner ||
        (diff.first && (diff.first->evidence == Evidence::None || isOfTiming(*diff.first)));
    if (doubtful && std::ranges::count(circuit.units, UnitRole::Speculator, &Unit::role) > 0)
        diff = compareRuns(good, bad, alterations, Comparable::Guesses::LeftOut, maxCycles);
    for (const UnitId id : circuit.units.ids())
        diff.unpaired += alterations.isNew(id) ? 1 : 0;
    return diff;
}

} // namespace sluice::analysis
