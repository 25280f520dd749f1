#pragma once

#include <map>

#include "simulation/run.h"
#include "support/stopwatch.h"

namespace sluice {

/// What a run's user has done to its open ports, in order.
struct Acts {
    enum class Kind : uint8_t { Push, Close, Hold, Release };
    struct Act {
        uint64_t step; ///< it comes before this one
        size_t token;  ///< where its limbs start
        uint32_t port;
        Kind kind;
    };

    std::vector<Act> all;
    Limbs tokens;
};

/// Takes a run, live or ended, to any of its steps, in bounded memory.
///
/// A run depends only on its inputs, on its user's acts, and on the answers that its journal keeps.
/// So any step is reached again from a snapshot before it. Those are taken every few milliseconds.
/// When there are too many, they are thinned out, and least of all near the present step.
class Timeline {
public:
    /// The run must be before its first cycle.
    explicit Timeline(Run& run, Acts acts = {}) : main_{run}, acts_(std::move(acts)) {}

    /// Goes back or forward, but not past the end of the run. The acts at that step are done too.
    void goTo(uint64_t step);
    /// Goes forward through every step on the way.
    void advanceTo(uint64_t step) { advance(step, false); }
    /// Like `goTo`, for a step that the run is known to reach.
    void returnTo(uint64_t step);
    /// Goes forward without a snapshot, as a user must who has switched a probe on.
    void play(uint64_t step) { play(main_, step); }
    /// Goes forward until an output gives another token. False if none comes before the step.
    bool awaitToken(size_t result, uint64_t until);
    /// The furthest step at which the run has been.
    uint64_t reached() const { return std::max(reached_, main_.run.steps()); }

    /// The last multiple of the stride, before `end`, at which `isEarly` holds. It must hold at the
    /// start, and not again once it has failed.
    uint64_t lastWhere(uint64_t end, uint64_t stride,
                       const std::function<bool(const std::vector<Tally>&)>& isEarly);

    /// Does something to a port. If the run had gone further, what came later is dropped.
    void act(Acts::Kind kind, size_t port, LimbSpan token = {});
    const Acts& acts() const { return acts_; }
    /// Starts anew, at a snapshot to which those acts have led.
    void restore(const Run::Snapshot& snapshot, Acts acts);

    /// Those that have led to the present.
    Acts actsSoFar() const;

    /// A run on its way through the acts.
    struct Follower {
        Run& run;
        size_t done = 0;
    };
    /// The step of the last snapshot up to this one, or 0.
    uint64_t lastSavedStep(uint64_t step) const;
    /// Puts another run, which has watchers of its own, at the last snapshot up to a step.
    void bring(Follower& other, uint64_t step) const;
    void play(Follower& follower, uint64_t step) const;

private:
    struct Saved {
        Run::Snapshot snapshot;
        size_t done;
    };

    const Saved* savedUpTo(uint64_t step) const;
    void goBackBefore(uint64_t step);
    void advance(uint64_t step, bool wentBack);
    double secondsBetween() const;
    void saveIfDue();
    void save();
    void thinOut();
    void drop(std::map<uint64_t, Saved>::iterator saved);
    void doActs(Follower& follower) const;
    uint64_t nextAct(const Follower& follower) const;

    Follower main_;
    Acts acts_;
    std::map<uint64_t, Saved> saved_;
    int64_t bytes_ = 0;
    uint64_t reached_ = 0;

    uint64_t interval_ = 1024; ///< the steps between two snapshots
    uint64_t due_ = interval_;
    double secondsToSave_ = 0;
    Stopwatch sinceSaved_;
};

} // namespace sluice
