#pragma once

// Finds the cycles in which something happens.

#include "simulation/timeline.h"

namespace sluice::analysis {

/// A token crosses one of some channels, or stalls there, or a memory is written.
struct Condition {
    std::vector<ChannelId> channels = {};
    MemoryId memory = {};
    std::optional<uint64_t> number = {}; ///< of the token, or the offset of the word
    std::optional<Limbs> value = {};
    uint64_t stall = 0; ///< if it is not 0, the token is in this cycle of its wait
};

struct Hit {
    uint64_t step;
    size_t condition;
    ChannelId channel; ///< or else a store:
    UnitId store;
    uint64_t offset;
    Limbs value;
};

/// Probes that note the first and the last step, in a span, at which one of some conditions holds.
class Tripwires final : public Watcher {
public:
    explicit Tripwires(std::vector<Condition> conditions) : conditions_(std::move(conditions)) {}

    void attach(units::Hardware& hardware) override;
    /// For a run that has been put into the middle of another, and counts transfers. A stall is
    /// known only once the run has gone on for `lead` steps.
    void takeCounts(Run& run) const;
    uint64_t lead() const;
    void watchFrom(uint64_t step) {
        from_ = step;
        first = last = std::nullopt;
    }

    std::optional<Hit> first, last;

private:
    logic::Bit holdsOn(units::Hardware& hardware, const Condition& condition, ChannelId channel);
    void note(Hit hit);

    std::vector<Condition> conditions_;
    std::vector<std::pair<ChannelId, logic::RegisterId>> counts_;
    uint64_t from_ = 0;
};

/// The first step of a run at which a condition holds.
std::optional<uint64_t> firstStepOf(const Experiment& experiment, const Condition& condition,
                                    uint64_t maxCycles);

/// Searches a timeline with a second run, so that the first pays nothing for the probes.
class Scout {
public:
    /// The experiment is that of the timeline's run, with its journal. That run has the probes
    /// `transfers` and `data`.
    Scout(Timeline& timeline, const Experiment& experiment, std::vector<Condition> conditions);

    /// The first hit from a step on. `extend` is asked to take the timeline up to some step, and
    /// gives how far that goes.
    std::optional<Hit> next(uint64_t from, const std::function<uint64_t(uint64_t)>& extend);
    /// The last before a step.
    std::optional<Hit> previous(uint64_t end);
    /// How far the last search had come without a hit.
    uint64_t position() const { return position_; }

private:
    void startAt(uint64_t step);

    Timeline& timeline_;
    Tripwires wires_;
    Run run_;
    Timeline::Follower follower_{run_};
    uint64_t position_ = 0;
};

} // namespace sluice::analysis
