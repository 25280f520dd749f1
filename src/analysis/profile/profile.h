#pragma once

#include "analysis/occupancy.h"
#include "analysis/profile/iterations.h"
#include "analysis/profile/path.h"
#include "circuit/loops.h"
#include "simulation/outcome.h"

namespace sluice::analysis {

enum class LimitKind { None, Recurrence, Memory, Buffering, Environment, Select };

std::string_view nameOf(LimitKind kind);

/// A part of a remedy, as an option can give it.
struct Change {
    enum class Kind : uint8_t { Room, Slots, Depths, Outstanding, Banks, Interval };

    Kind kind;
    std::string target; ///< a channel for room, and otherwise a unit
    std::vector<uint64_t> numbers;

    auto operator<=>(const Change&) const = default;
};

using Changes = std::vector<Change>;

struct Remedy {
    Changes changes;
    uint64_t cycles; ///< that a run with them took
};

/// What a unit waits for, and for how many cycles.
struct Share {
    UnitId unit;
    std::string_view waits;
    double cycles = 0;
};

/// What holds up a loop, or the whole run.
struct Limit {
    Path path = {};
    LimitKind kind = LimitKind::None;
    std::vector<UnitId> ring = {};
    std::vector<ChannelId> channels = {}; ///< that its costly parts pass
    std::vector<Share> hops = {}; ///< of a loop as means for one iteration; of the run by unit
    std::optional<Remedy> remedy = {};
    std::string whyNoRemedy = {};
};

struct LoopProfile {
    Loop loop;
    Iterations iterations;
    Limit limit = {};
    std::vector<SolvedCycle> solved = {}; ///< those of which it is the outermost loop
};

struct ChannelProfile {
    uint64_t transfers = 0;
    uint64_t stalls = 0; ///< cycles with a token that is not taken
    uint64_t idle = 0;
    bool endless = false; ///< it has a token in every cycle, as a constant has
    bool offered = false; ///< a token is still on it at the end
};

struct Level {
    UnitId unit;
    std::string_view of; ///< "token", or for a queue "load" or "store"
    uint64_t highest = 0;
    uint64_t left = 0;
    uint64_t capacity = 0;
    std::vector<uint64_t> histogram = {}; ///< the cycles that start at each level
};

struct Guesses {
    UnitId speculator;
    uint64_t right = 0;
    uint64_t wrong = 0;
    uint64_t dropped = 0; ///< the wrong ones, and those that followed them
};

struct Profile {
    std::vector<LoopProfile> loops; ///< the busiest first
    IdVector<ChannelId, ChannelProfile> channels;
    std::vector<Level> levels;
    std::vector<Guesses> guesses;
    Limit critical;
    uint64_t steps = 0;  ///< that count, from reset
    uint64_t walked = 0; ///< of those; fewer if the paths are from samples
    /// The transfers of the whole circuit in each span of `cyclesPerSpan`.
    std::vector<uint64_t> activity;
    uint64_t cyclesPerSpan = 1;
};

/// Measures a run. Its paths are left to `walkPaths`, and what they mean to `findLimits`.
class Profiler : public Watcher {
public:
    void attach(units::Hardware& hardware) override;
    uint64_t nextLook() const override {
        return (profile.activity.size() + 1) * profile.cyclesPerSpan;
    }
    void look(Run& run) override;
    void finish(Run& run) override;

    Profile profile;

private:
    OccupancyMeter occupancy_{true};
    std::vector<Histogram> queueLevels_;
    std::vector<std::pair<Loop, IterationMeter>> loops_;
    IdVector<ChannelId, std::array<logic::TallyId, 2>> tallies_; ///< of transfers, and of stalls
    std::vector<std::array<logic::TallyId, 3>> guessTallies_;
    uint64_t transfersSoFar_ = 0;
};

/// Walks the critical path of the run and of each loop, in a second run.
void walkPaths(const Experiment& experiment, Profile& profile);

/// Says what the paths mean, and tries remedies.
void findLimits(const Experiment& experiment, const Outcome& outcome, Profile& profile);

} // namespace sluice::analysis
