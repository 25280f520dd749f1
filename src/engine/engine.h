#pragma once

#include <memory>
#include <string_view>

#include "engine/state.h"

namespace sluice::engine {

class Events;
class Replay;

enum class Tier { Events, Replay };

/// The tiers that this build has, the slowest first.
std::vector<Tier> tiers();
std::string_view nameOf(Tier tier);

/// These change the speed, and never the outcome. Tests turn them down to reach the rare cases.
struct Tuning {
    Tier top = Tier::Replay;
    /// A vector that grows may hold three times this for a moment.
    size_t tableBytes = size_t{48} << 20;
    /// After this many recordings, the engine judges whether they have paid.
    uint64_t trial = 8192;
};

struct Statistics {
    uint64_t eventCycles = 0;
    uint64_t replayCycles = 0;
    uint64_t recordings = 0;
    uint64_t states = 0; ///< in the table now
    uint64_t paths = 0;
    uint64_t clears = 0; ///< how often the table reached its cap
};

/// Runs a netlist on the fastest tier that pays.
///
/// Replay comes first. When the table is full, or most cycles have needed a recording, the engine
/// falls back to events for a while. That while doubles each time that replay fails again, so a
/// circuit whose states never repeat spends a falling share of its time on recording.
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

    const logic::Netlist& netlist_;
    Listener& listener_;
    Tuning tuning_;
    State state_;
    Statistics statistics_;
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
