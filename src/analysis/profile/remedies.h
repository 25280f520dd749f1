#pragma once

#include <map>

#include "analysis/profile/profile.h"
#include "analysis/trials.h"
#include "circuit/names.h"

namespace sluice::analysis {

/// Looks for changes that make a run faster, by trying them.
///
/// A long run is searched on its first cycles, by how far a loop gets in those. Only what that
/// finds is then run to the end.
class Remedies {
public:
    struct Goal {
        std::vector<ChannelId> stalled = {}; ///< where a path waits for room, the costliest first
        std::vector<UnitId> queues = {};     ///< that it finds full, and memories at their limits
        ChannelId pulse = {};                ///< a channel whose tokens measure the progress
        double leastGain = 0;                ///< as a share of the run's cycles
    };

    Remedies(const Experiment& experiment, const Outcome& outcome, const Profile& profile);

    /// Whether ideal room on every channel would win that much. Nothing if that cannot be told.
    std::optional<bool> roomHelps(const Goal& goal);
    /// Sets the limit's remedy, or says why it has none.
    void seek(const Goal& goal, bool withRoom, Limit& limit);

private:
    /// Something that an option can raise, and by how much it is raised.
    struct Lever {
        Change stated;
        UnitId unit = {}; ///< whose knob it turns, unless it adds a buffer
        std::vector<ChannelId> channels = {};
        uint64_t more = 0;
        bool ideal = false; ///< its room takes no time, although no option can give such room
    };
    using Levers = std::vector<Lever>;
    struct Result {
        bool sound = false; ///< it went as far as the run, and gave the same values
        uint64_t cycles = 0;
        std::vector<uint64_t> transfers = {};
    };
    using Key = std::pair<Changes, bool>;

    static Changes changesOf(const Levers& levers);
    Edits editsOf(const Levers& levers) const;
    static Key keyOf(const Levers& levers);
    Lever leverOn(ChannelId channel, const ChannelIndex& index) const;
    Levers leversOn(const std::vector<ChannelId>& channels,
                    const std::vector<UnitId>& queues) const;

    Result attempt(const Trials& trials, const Edits& edits, uint64_t horizon) const;
    /// Runs those that are not known yet, as far as the budget goes.
    void tryAll(const std::vector<Levers>& candidates);
    double gainOf(const Result& result, const Goal& goal);
    double gainOf(const Levers& levers, const Goal& goal);

    Levers searchIdeal(const Goal& goal, bool withRoom, bool pretends = false);
    Levers searchStages(const Goal& goal);
    /// Makes `best` the one of them that gains most, if that is more than it does.
    void keepBest(const std::vector<Levers>& candidates, const Goal& goal, Levers& best);
    void tune(Levers& best, size_t lever, const Goal& goal);
    void prune(Levers& levers, size_t first, size_t count, const Goal& goal, double wanted);

    Trials trials_;
    const Circuit& circuit_;
    const Outcome& outcome_;
    const Profile& profile_;
    uint64_t horizon_;
    Budget budget_;
    std::optional<Result> roomy_, plain_;
    std::map<Key, Result> known_; ///< up to the horizon
};

} // namespace sluice::analysis
