#pragma once

#include "engine/saved_state.h"
#include "simulation/experiment.h"
#include "simulation/hang.h"
#include "simulation/ports.h"

namespace sluice {

using engine::Tally;

/// One run of a model. It holds all that changes, so it can be saved and restored.
class Run {
    /// What is not in the engine's state.
    struct Progress {
        Ports ports;
        HangDetector detector;
        units::Record record = {};
        std::optional<Status> status = {};
        Hang hang = {};
        std::optional<uint64_t> stuckSince = {};
        IdVector<ChannelId, Tally> counted = {}; ///< by a second run
    };

public:
    class Snapshot {
    public:
        const engine::SavedState& state() const { return state_; }

    private:
        friend class Run;
        Snapshot(const Run& run, engine::SavedState state)
            : model_(run.model_), stimulus_(run.experiment_.stimulus), state_(std::move(state)),
              progress_(run.now_) {}

        std::shared_ptr<const Model> model_;
        std::shared_ptr<const Stimulus> stimulus_;
        engine::SavedState state_;
        Progress progress_;
    };

    /// Throws for a ring with no buffer.
    explicit Run(Experiment experiment, Probes probes = {});
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    /// Runs until `until` cycles have been run in all, or until the run ends. Gives how it ended.
    /// If the supervision cancels it, it can go on later.
    std::optional<Status> run(uint64_t until = UINT64_MAX) { return runToStep(stepsIn(until)); }
    /// The same, counted from reset.
    std::optional<Status> runToStep(uint64_t step);
    /// Looks now, and not only when that is due, whether it hangs. Gives how it has ended.
    std::optional<Status> lookAhead();
    /// Ends the run at a limit, unless it turns out that it has finished or hangs already.
    Status stop(Status reason);
    /// Both of those.
    Status runToEnd(uint64_t maxCycles = UINT64_MAX) {
        run(maxCycles);
        return stop(Status::Limit);
    }

    /// It shares with its neighbours what they have in common. Those are of this run, or null.
    Snapshot snapshot(const Snapshot* before = nullptr, const Snapshot* after = nullptr);
    /// Takes one of any run of the same model, with its inputs. Watchers are not told.
    void restore(const Snapshot& snapshot);
    /// Takes one of a run that lacks only this one's watchers, whose probes then start afresh. From
    /// there on it does not look for hangs.
    void takeOver(const Snapshot& snapshot);
    /// Goes back to before the first cycle.
    void restart();
    /// Whether something was thrown in the middle of a cycle, so that it can only go back.
    bool isBroken() const { return broken_; }

    // For ports that the stimulus has opened.
    void push(size_t argument, LimbSpan token) { now_.ports.push(engine(), argument, token); }
    void close(size_t argument);
    void hold(size_t result, bool held);

    /// Runs until an output gives another token, but no further than the step `until`. Gives false
    /// at once when it is certain that none will come.
    bool awaitToken(size_t result, uint64_t until);

    const Experiment& experiment() const { return experiment_; }
    const Circuit& circuit() const { return model_->circuit(); }
    const Stimulus& stimulus() const { return *experiment_.stimulus; }
    const Model& model() const { return *model_; }
    const Ports& ports() const { return now_.ports; }
    units::Record& record() { return now_.record; }
    units::Journal& journal() { return journal_; }
    engine::Engine& engine() { return lent_->engine; }

    std::optional<Status> status() const { return now_.status; }
    /// How many cycles have been run: from reset, and from cycle 0 on.
    uint64_t steps() const { return lent_->engine.state().cycle; }
    uint64_t cycles() const { return cyclesIn(steps()); }
    uint64_t cyclesIn(uint64_t steps) const {
        return std::max(steps, circuit().leadIn) - circuit().leadIn;
    }
    uint64_t stepsIn(uint64_t cycles) const { return std::max(cycles, cycles + circuit().leadIn); }
    /// The cycles that count. A hang, and the end of a drain, are noticed some time later.
    uint64_t length();
    /// Whether some output takes as many tokens as come.
    bool drains() const { return lent_->engine.state().slots[model_->testbench().draining.index]; }
    /// Why it hangs, once the status says that it does.
    const Hang& hang() const { return now_.hang; }

    /// That of the first fault, if there is one and it has one.
    UnitId faultyUnit() const;

    /// The words of a memory, in row-major order.
    Words contents(MemoryId memory) const;
    /// Each channel's, so far. Without that probe, the run must have ended, and is counted again.
    IdVector<ChannelId, Tally> transfers();
    /// A signal of at most 64 bits that the hardware has kept, in the cycle that comes next.
    uint64_t value(logic::Word word) { return engine().value(model_->signalOf(word)); }
    /// The same for one of any width.
    Limbs limbs(logic::Word word);

    /// Notes from now on when a token last moved.
    void startTimer();

private:
    void begin();
    void load(const Snapshot& snapshot);
    void connect();
    void advance(uint64_t until);
    uint64_t applySwitches();
    void afterPause();
    void judge(Outlook outlook);
    void requireRoomForTokens() const;

    uint64_t delivered() const;
    uint64_t stuckSince();

    Experiment experiment_;
    std::shared_ptr<const Model> model_;
    std::unique_ptr<Model::LentEngine> lent_;
    Progress now_;
    units::Journal journal_;
    bool broken_ = false;
};

} // namespace sluice
