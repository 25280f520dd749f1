#pragma once

// The tier whose speed does not depend on states repeating.
//
// Replay looks up the state of the whole circuit, and branches on what it finds. Here the control
// logic is divided into clusters, each of which has few states, and code without branches runs
// every cycle: it looks each cluster up in a table, and takes the enables and selects of the data
// path from the entries. The steps are
//
//     sampler.h     watch some cycles
//     specialise.h  leave out what did not change in them
//     tasks.h       tell what goes into tables from what is computed
//     clusters.h    divide the former, by how much variety the sample had
//     plan.h        order the lookups, and lay out their entries
//     sections.h    find the parts of the data path that go through a few patterns
//     cycle.h       write the blocks
//     entries.h     fill each entry from the gates, when the block first needs it
//
// A cycle that breaks an assumption is run by the sampler, and goes into the sample. When a window
// of that is full, those cycles have cost about as much as a plan, and a new one is made.

#include "engine/tables/sampler.h"
#include "engine/tier.h"

namespace sluice::engine {

class Tables final : public Tier {
public:
    explicit Tables(const TierShared& shared);
    ~Tables() override;

    bool run(uint64_t until) override;
    void reload() override;
    void reloadInputs() override { sampler_.reload(); }
    void settleTallies() override;
    bool isPreparing() const override;
    size_t bytes() const override;

private:
    struct Planned;

    void runPlanned(uint64_t until);
    bool enter();
    const void* fill(uint32_t table, const void** row, uint32_t column);
    bool runSampled(uint64_t until);
    void closeWindow();
    void plan(const std::vector<bool>& assumed);
    void splitOvergrown();
    void dropPlan();

    const TierShared& shared_;
    const logic::Netlist& netlist_;
    State& state_;
    code::Workspace workspace_;
    tables::Sample sample_;
    tables::Sampler sampler_;
    std::unique_ptr<Planned> planned_;

    std::vector<uint16_t> variety_; ///< for each signal, the most of a cluster that it is in
    bool entered_ = false;          ///< the plan's slots agree with the state
    uint64_t cyclesDue_ = 0;        ///< for the sampler, before the plan is tried again
    uint64_t burst_ = 1;
    uint64_t cyclesSampled_ = 0;
    uint64_t cyclesRun_ = 0;
    uint64_t nextReview_; ///< when so many have been run on tables, a window is filled in one go
    bool reviewing_ = false;
};

} // namespace sluice::engine
