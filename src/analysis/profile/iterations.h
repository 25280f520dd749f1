#pragma once

#include "analysis/histogram.h"
#include "circuit/loops.h"
#include "simulation/run.h"

namespace sluice::analysis {

/// A unit of a loop's header, at which each iteration passes once.
struct Gate {
    UnitId unit;
    /// Where they are counted: the inputs of a merge, and the output of any other unit.
    std::vector<ChannelId> channels;
    std::vector<ChannelId> entries; ///< the inputs by which the loop is entered

    /// The signals that hold when an iteration passes, and when that is the first of a run of the
    /// loop.
    std::pair<logic::Bit, logic::Word> attach(units::Hardware& hardware) const;
};

struct Iterations {
    Gate gate; ///< the slowest, since the others run ahead of the work
    uint64_t count = 0;
    uint64_t gaps = 0;   ///< between two iterations of one run of the loop
    uint64_t cycles = 0; ///< of those gaps, without any time in which a pipeline only fills
    uint64_t firstStep = 0, lastStep = 0; ///< of its iterations
    double median = 1;                    ///< of the gaps

    double ii() const { return gaps ? static_cast<double>(cycles) / static_cast<double>(gaps) : 1; }
};

/// Times a loop at each of its gates.
class IterationMeter {
public:
    /// `now` counts the cycles.
    IterationMeter(units::Hardware& hardware, const Loop& loop, logic::Word now);

    Iterations read(Run& run) const;

private:
    struct Meter {
        Gate gate;
        logic::TallyId tally = {};
        logic::Word runs, last, closed;
        logic::Word firstGaps, firstCycles; ///< of the gap after the first iteration of each run
        /// How many gaps there are of each length. The long ones are few, and are reported.
        Histogram shortGaps;
        std::shared_ptr<std::map<uint64_t, uint64_t>> longGaps;
    };
    std::vector<Meter> meters_;
};

} // namespace sluice::analysis
