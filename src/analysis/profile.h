#pragma once

#include <deque>

#include "analysis/occupancy.h"
#include "circuit/loops.h"

namespace sluice::analysis {

enum class LimitKind { None, Recurrence, Memory, Buffering };
std::string_view nameOf(LimitKind kind);

struct LoopProfile {
    Loop loop;
    uint64_t iterations = 0; ///< tokens through its header
    double ii = 1;
    LimitKind kind = LimitKind::None;
    std::vector<UnitId> ring = {}; ///< what limits it

    /// The cycle, counted from reset, of an iteration in its steady state.
    uint64_t sampleStep = 0;
    uint64_t sampleStart = 0; ///< when that run of the loop began
};

struct ChannelProfile {
    uint64_t transfers = 0;
    uint64_t stalls = 0; ///< cycles with a token that is not taken
    uint64_t idle = 0;
    bool offered = false; ///< a token is still on it at the end
};

struct Level {
    UnitId unit;
    std::string_view of; ///< "token", or for a queue "load" or "store"
    uint64_t highest = 0;
    uint64_t left = 0;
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
    /// The transfers of the whole circuit in each span of `cyclesPerSpan`.
    std::vector<uint64_t> activity;
    uint64_t cyclesPerSpan = 1;
};

/// Measures a run. What limits the loops is left to `findLimits`.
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
    /// Pairs the tokens that enter a header with those that leave it.
    struct HeaderMeter {
        LoopProfile loop;
        std::deque<bool> cameBack = {};
        std::deque<uint64_t> left = {};
        uint64_t previous = 0;
        uint64_t gaps = 0;
        uint64_t gapCycles = 0;
        uint64_t streak = 0; ///< iterations since the loop was entered
        uint64_t longestStreak = 0;
        uint64_t entered = 0;

        void settle();
    };

    void attachLoop(units::Hardware& hardware, HeaderMeter& meter);

    OccupancyMeter occupancy_;
    std::deque<HeaderMeter> headers_;
    IdVector<ChannelId, std::array<uint32_t, 2>> tallies_; ///< of transfers, and of stalls
    std::vector<std::array<uint32_t, 3>> guessTallies_;
    uint64_t transfersSoFar_ = 0;
};

/// Finds the ring of ops that limits each loop, from a window of a second run.
void findLimits(const Experiment& experiment, uint64_t cycles, Profile& profile);

} // namespace sluice::analysis
