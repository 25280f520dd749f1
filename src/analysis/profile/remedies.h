#pragma once

#include <map>

#include "analysis/profile/profile.h"

namespace sluice::analysis {

/// Looks for options that make a run faster, by running them.
///
/// A long run is searched on its first cycles, by how far a loop gets in those. Only what that
/// finds is then run to the end.
class Remedies {
public:
    struct Goal {
        std::vector<ChannelId> stalled = {}; ///< where a path waits for room, the costliest first
        std::vector<UnitId> queues = {};     ///< that it finds full
        ChannelId pulse = {};                ///< a channel whose tokens measure the progress
        double leastGain = 0;                ///< as a share of the run's cycles
    };

    Remedies(const Experiment& experiment, const Outcome& outcome, const Rebuild& rebuild,
             const Profile& profile);

    /// Whether ideal room on every channel would win that much. Nothing if that cannot be told.
    std::optional<bool> roomHelps(const Goal& goal);
    /// Sets the limit's remedy, or says why it has none.
    void seek(const Goal& goal, bool withRoom, Limit& limit);

private:
    /// An option with a number, and by how much that is raised.
    struct Lever {
        std::string option, target;
        std::vector<uint64_t> stated;
        uint64_t more = 0;
    };
    using Levers = std::vector<Lever>;
    struct Trial {
        bool sound = false; ///< it went as far as the run, and gave the same values
        uint64_t cycles = 0;
        std::vector<uint64_t> transfers = {};
    };

    static Changes changesOf(const Levers& levers);
    Levers leversOn(const std::vector<ChannelId>& channels,
                    const std::vector<UnitId>& queues) const;
    Trial attempt(const Experiment& changed, uint64_t horizon) const;
    const Trial& attempt(const Levers& levers, uint64_t horizon);
    double gainOf(const Trial& trial, const Goal& goal);
    double gainOf(const Levers& levers, const Goal& goal);
    Levers searchIdeal(const Goal& goal, bool withRoom);
    Levers searchStages(const Goal& goal);
    void prune(Levers& levers, size_t first, size_t count, const Goal& goal, double wanted);

    const Experiment& experiment_;
    const Outcome& outcome_;
    const Rebuild& rebuild_;
    const Profile& profile_;
    uint64_t horizon_;
    uint64_t trialsLeft_;
    std::optional<Trial> roomy_, plain_;
    std::map<std::pair<Changes, uint64_t>, Trial> trials_;
};

} // namespace sluice::analysis
