#pragma once

#include "analysis/histogram.h"
#include "simulation/run.h"

namespace sluice::analysis {

/// The tokens that a buffer holds at the start of a cycle, as a new probe.
logic::Word levelOf(units::Hardware& hardware, UnitId id);

/// Measures the most tokens that each buffer holds at the end of a cycle.
class OccupancyMeter : public Watcher {
public:
    explicit OccupancyMeter(bool makesHistograms = false) : makesHistograms_(makesHistograms) {}

    void attach(units::Hardware& hardware) override;
    void finish(Run& run) override;

    /// For each unit; 0 for what is no buffer.
    IdVector<UnitId, uint64_t> highest;
    IdVector<UnitId, uint64_t> atTheEnd;
    /// The cycles that start with 0 tokens, with 1, and so on.
    IdVector<UnitId, std::vector<uint64_t>> histograms;

private:
    struct Meter {
        UnitId unit;
        logic::Word level;
        logic::Word peak;
        std::vector<logic::TallyId> tallies = {}; ///< in place of that, of each level from 1 on
        /// Otherwise, the cycles until the last change of the level, and when that was.
        std::optional<Histogram> earlier = {};
        logic::Word changed = {};
    };

    bool makesHistograms_;
    std::vector<Meter> meters_;
};

} // namespace sluice::analysis
