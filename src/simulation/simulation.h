#pragma once

#include "engine/engine.h"
#include "simulation/hang.h"
#include "units/testbench.h"

namespace sluice {

using engine::Tally;
using units::Stimulus;

class Simulation;

/// Something that looks on while a circuit runs. What is not watched costs nothing.
class Watcher {
public:
    virtual ~Watcher() = default;
    /// Adds its probes, before the netlist is compiled.
    virtual void attach(units::Hardware& hardware) = 0;
    virtual bool needsInsight() const { return false; }
    /// After how many cycles from reset it next wants `look` to be called.
    virtual uint64_t nextLook() const { return UINT64_MAX; }
    virtual void look(Simulation& /*simulation*/) {}
    /// Called by the simulation's user, once the run has ended.
    virtual void finish(Simulation& /*simulation*/) {}
};

struct RunOptions {
    engine::Tuning tuning = {};
    bool countTransfers = false;
    std::vector<Watcher*> watchers = {};
    bool withInsight = false;
};

/// One circuit in its testbench, on an engine.
class Simulation : private engine::Listener {
public:
    /// The circuit and the stimulus must outlive it. Throws for a ring with no buffer.
    Simulation(const Circuit& circuit, const Stimulus& stimulus, const RunOptions& options = {});

    /// Runs until `until` cycles have been run in all, or until the run ends. Gives how it ended.
    std::optional<Status> run(uint64_t until = UINT64_MAX);
    /// Ends the run at a limit, unless it turns out that it hangs already.
    Status stop(Status reason);

    const Circuit& circuit() const { return circuit_; }
    const Stimulus& stimulus() const { return stimulus_; }
    std::optional<Status> status() const { return status_; }
    /// How many cycles have been run, from cycle 0 on.
    uint64_t cycles() const { return std::max(steps(), circuit_.leadIn) - circuit_.leadIn; }
    const std::vector<units::Delivery>& deliveries() const { return testbench_.deliveries(); }
    /// The words of a memory, in row-major order.
    Limbs contents(MemoryId memory) const;
    /// Only if `countTransfers` was set.
    IdVector<ChannelId, Tally> transfers();
    const units::Hardware& hardware() const { return hardware_; }
    /// Why it hangs, once the status says that it does.
    const Hang& hang() const { return hang_; }

    /// For a hang, the first cycle in which nothing that the outputs need moves.
    uint64_t stuckSince();
    /// A signal of at most 64 bits that the hardware has kept, in the cycle that is about to be
    /// run.
    uint64_t value(logic::Word word) { return engine_.value(compiled_.signals[word.signal]); }
    engine::Engine& engine() { return engine_; }

private:
    void report(uint32_t tag, uint64_t cycle, LimbSpan values) override;
    logic::Compiled compile(const RunOptions& options);
    void advance(uint64_t until);
    uint64_t steps() const { return engine_.state().cycle; }

    const Circuit& circuit_;
    const Stimulus& stimulus_;
    units::Hardware hardware_;
    units::Testbench testbench_;
    IdVector<ChannelId, uint32_t> transferTallies_;
    logic::Compiled compiled_;
    engine::Engine engine_;
    HangDetector detector_;
    Hang hang_;
    std::optional<Status> status_;
    std::vector<Watcher*> watchers_;
    std::optional<uint64_t> stuckSince_;
};

} // namespace sluice
