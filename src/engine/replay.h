#pragma once

#include "engine/table.h"

namespace sluice::engine {

/// Runs each cycle from a record of what the same control state did before, and records it first
/// where there is none. In a record, all valid and ready logic has gone, and so has every idle
/// unit.
class Replay {
public:
    enum class Stop {
        Reached,
        Listener,
        Allowance, ///< the next cycle needs a recording, and no more were allowed
        Full,      ///< the next cycle needs a recording, and the table is at its cap
    };

    Replay(const logic::Netlist& netlist, State& state, Listener& listener, size_t tableBytes);

    /// Runs up to `until`, and takes each recording that it makes off `allowance`.
    Stop run(uint64_t until, uint64_t& allowance);
    /// Call this when something else has changed the state.
    void reload();
    void clear();
    void settleTallies() { table_.settleTallies(state_.tallies); }

    const Table& table() const { return table_; }

private:
    /// Runs until something is not recorded. Gives true if the listener stopped it.
    bool interpret(uint64_t until);
    void record();
    /// What turns the state `root` into the present one, which `root` then becomes.
    std::span<const ControlStates::Change> catchUp(ControlStates::Root& root);

    const logic::Netlist& netlist_;
    State& state_;
    Listener& listener_;
    size_t tableBytes_;
    ControlStates states_;
    Recorder recorder_;
    Table table_;
    StateNumber current_ = 0;
    ControlStates::Root inRecorder_ = 0;
    ControlStates::Root inSlots_ = 0;
    std::vector<ControlStates::Change> changes_;
};

} // namespace sluice::engine
