#pragma once

#include <memory>
#include <optional>

#include "engine/state.h"
#include "engine/tuning.h"

namespace sluice::engine {

class Events;
class Replay;

/// Runs a netlist on the fastest tier that pays.
///
/// Replay comes first. When the table is full, or most cycles have needed a recording, the engine
/// falls back to events for a while. That while grows each time that replay fails again, so a
/// circuit whose states never repeat spends a falling share of its time on recording. Before that,
/// a netlist whose paths keep multiplying is split into regions.
class Engine {
public:
    Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Runs until `until` cycles have been run in all. Gives true if the listener stopped it.
    bool run(uint64_t until);

    const State& state() const { return state_; }
    /// Changes a register between two cycles.
    void set(uint32_t reg, uint64_t value);
    /// A signal in the cycle that is about to be run.
    uint64_t value(logic::Signal signal);
    const std::vector<Tally>& settleTallies();
    Statistics statistics() const;

private:
    Events& events();
    Replay& replay();
    bool runEvents(uint64_t until);
    bool runReplay(uint64_t until);
    bool trySplitting(bool repeats);

    const logic::Netlist& netlist_;
    Listener& listener_;
    Tuning tuning_;
    State state_;
    Statistics statistics_;
    std::optional<std::vector<logic::Netlist>> regions_; ///< empty if it cannot be split
    std::unique_ptr<Events> events_;
    std::unique_ptr<Replay> replay_;
    bool eventsStale_ = false;
    bool replayStale_ = false;

    uint64_t eventsUntil_;
    uint64_t backOff_ = 1;
    uint64_t trialStart_ = 0;
    uint64_t allowance_;
};

} // namespace sluice::engine
