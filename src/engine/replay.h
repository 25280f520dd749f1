#pragma once

#include <deque>

#include "engine/native/native.h"
#include "engine/tuning.h"

namespace sluice::engine {

/// Runs each cycle from a record of what the same control state did before, and records it first
/// where there is none. In a record, all valid and ready logic has gone, and so has every idle
/// unit. Records that are run often become native code.
class Replay {
public:
    enum class Stop {
        Reached,
        Listener,
        Allowance, ///< the next cycle needs a recording, and no more were allowed
        Full,      ///< the next cycle needs a recording, and the table is at its cap
    };

    /// `regions` is one netlist, or the regions of one in their order. They must outlive it.
    Replay(std::span<const logic::Netlist> regions, State& state, Listener& listener,
           const Tuning& tuning, Statistics& statistics);

    /// Runs up to `until`. A cycle that needs recordings takes one off `allowance`.
    Stop run(uint64_t until, uint64_t& allowance);
    /// Call this when something else has changed the state.
    void reload();
    void clear();
    void settleTallies() { table_.settleTallies(state_.tallies); }

    const Table& table() const { return table_; }

private:
    struct Region {
        Region(const logic::Netlist& own, State& state, SlotMap& slots)
            : netlist(own), states(own), recorder(own, state, slots) {}

        const logic::Netlist& netlist;
        ControlStates states;
        Recorder recorder;
        ControlStates::Root inRecorder = 0;
        ControlStates::Root inSlots = 0;
    };
    enum class Pause { Reached, Miss, Hot };

    Pause interpret();
    bool runNative();
    void record();
    size_t bytes() const;
    /// What turns the state `root` of a region into its present one, which `root` then becomes.
    std::span<const ControlStates::Change> catchUp(uint32_t region, ControlStates::Root& root);

    State& state_;
    const Tuning& tuning_;
    Statistics& statistics_;
    SlotMap slots_;
    std::deque<Region> regions_;
    Table table_;
    Position position_;
    std::unique_ptr<Native> native_;
    std::vector<ControlStates::Change> changes_;
};

} // namespace sluice::engine
