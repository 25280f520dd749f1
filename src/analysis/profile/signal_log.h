#pragma once

#include "simulation/run.h"

namespace sluice::analysis {

/// Every signal of some cycles of a run, to be read from the last cycle back to the first. Signals
/// are those of the hardware's equations, which the model must have kept.
class SignalLog final : private engine::Witness {
public:
    /// A device's words just before a step.
    struct Step {
        uint64_t step;
        Limbs words;
    };

    /// Runs up to the step `end`, and then stands in the last cycle.
    SignalLog(Run& run, uint64_t end);

    uint64_t step() const { return step_; }
    /// Whether the cycle before this one is known too.
    bool hasBefore() const { return step_ > first_; }
    void goBack();

    uint64_t now(logic::Signal signal) const { return read(now_, signal); }
    uint64_t before(logic::Signal signal) const { return read(before_, signal); }
    uint64_t changed(logic::Signal signal) const { return now(signal) ^ before(signal); }

    /// The steps of a device before this cycle, the latest last.
    std::span<const Step> stepsOf(uint32_t device) const;

private:
    struct Change {
        logic::Signal signal;
        uint64_t old;
    };

    void changes(logic::Signal signal, uint64_t value) override;
    void steps(uint32_t device) override;
    void undo(Limbs& values, uint64_t step) const;

    uint64_t read(const Limbs& values, logic::Signal signal) const {
        const logic::Signal compiled = compiled_.signals[signal];
        return compiled == logic::noSignal ? 0 : values[compiled];
    }

    const logic::Compiled& compiled_;
    const engine::State& state_;
    uint64_t first_;
    uint64_t step_;
    Limbs now_, before_;
    std::vector<Change> changes_;
    std::vector<size_t> starts_; ///< of each cycle's changes
    std::vector<std::vector<Step>> steps_;
};

} // namespace sluice::analysis
