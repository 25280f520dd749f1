#pragma once

#include "engine/events.h"
#include "engine/tables/sample.h"
#include "engine/tier.h"

namespace sluice::engine::tables {

/// Runs the cycles that tables do not, and records them in a sample.
///
/// It starts on events. If those turn out busy, it compiles the netlist as it stands, gate by gate.
/// That is no match for tables, but ten times as fast as events where most signals change.
class Sampler final : private Events::Observer {
public:
    Sampler(const TierShared& shared, Sample& sample);

    /// Runs at least one cycle, and no more than `cycles` or than the sample wants. Gives true if
    /// the netlist paused it.
    bool run(uint64_t cycles);
    /// Call this when something else has changed the state.
    void reload() { eventsStale_ = true; }
    bool isCompiled() const { return program_ != nullptr; }
    size_t bytes() const { return program_ ? program_->bytes() + bytesOf(bits_) : 0; }

private:
    /// Each has a slot behind the registers, into which the program shifts its values.
    struct SampledBit {
        Signal signal;
        uint32_t bit;
    };
    struct Counted {
        uint32_t tally;
        uint32_t slot;
    };

    void changes(Signal signal, uint64_t value) override;
    bool runEvents();
    unsigned runCompiled(unsigned cycles);
    void compile();

    const TierShared& shared_;
    const logic::Netlist& netlist_;
    State& state_;
    Sample& sample_;
    Events events_;
    bool eventsStale_ = false;
    uint64_t eventCycles_ = 0;
    uint64_t changes_ = 0;

    std::unique_ptr<code::Program> program_;
    std::vector<SampledBit> bits_;
    std::vector<Counted> counted_;
};

} // namespace sluice::engine::tables
