#pragma once

#include <memory>

#include "engine/table.h"

namespace sluice::engine {

/// Where a replay stands. The interpreter and native code hand it to each other between paths.
struct Position {
    const logic::Netlist& netlist; ///< any region: they have the same functions and devices
    State& state;
    Listener& listener;
    std::vector<StateNumber> current = {}; ///< of each region
    uint32_t region = 0;                   ///< the next to run; 0 between two cycles
    uint64_t until = 0;
    bool stopped = false; ///< by the listener, which brings `until` forward

    void report(uint32_t tag, uint64_t cycle, LimbSpan values) {
        if (listener.report(tag, cycle, values)) {
            stopped = true;
            until = cycle + 1;
        }
    }
};

/// The table's hot states as machine code, with direct jumps from one state to the next.
class Native {
public:
    /// Null where the build or the processor has no native tier.
    static std::unique_ptr<Native> make(const SlotMap& slots, Table& table, Position& position);
    static bool available();
    virtual ~Native() = default;

    virtual bool has(StateNumber state) const = 0;
    /// Compiles states as they are recorded now. False if the system refuses executable memory.
    virtual bool compile(std::span<const StateNumber> states) = 0;
    /// Runs up to `until`, or to the start of a path that is not compiled.
    virtual void run() = 0;
    virtual size_t bytes() const = 0;
};

} // namespace sluice::engine
