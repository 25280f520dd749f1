#pragma once

#include "engine/chooser.h"
#include "engine/tier.h"

namespace sluice::engine {

class Events;

/// Runs a netlist on the tier that its tuning names, or on the one that proves faster.
class Engine {
public:
    Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Runs until `until` cycles have been run in all. Gives true if the netlist paused it.
    bool run(uint64_t until);

    const State& state() const { return state_; }
    /// Changes a register between two cycles.
    void set(uint32_t reg, uint64_t value);
    /// A signal in the cycle that is about to be run.
    uint64_t value(logic::Signal signal);
    const std::vector<Tally>& settleTallies();
    const Statistics& statistics() const { return statistics_; }

private:
    Events& events();
    Tier& tier(Method method);
    bool runSlice(uint64_t until);

    Tuning tuning_;
    State state_;
    Statistics statistics_;
    Context context_;
    Chooser chooser_;
    std::unique_ptr<Events> events_;
    std::array<std::unique_ptr<Tier>, 2> tiers_; ///< replay and tables
    bool eventsStale_ = false;
    bool tierStale_ = false;
    Tier* last_ = nullptr;
    uint64_t slice_ = 64; ///< the cycles that are timed together
};

} // namespace sluice::engine
