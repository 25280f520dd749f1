#pragma once

#include "logic/netlist.h"

namespace sluice::engine {

/// The cycles in which a counting probe fired.
struct Tally {
    uint64_t count = 0;
    uint64_t first = 0;
    uint64_t last = 0;

    void add(const Tally& more) {
        if (more.count == 0)
            return;
        first = count ? std::min(first, more.first) : more.first;
        last = std::max(last, more.last);
        count += more.count;
    }
};

/// All that changes while a netlist runs. Every tier works on the same state, and leaves it whole
/// between two calls of `run`, so any tier can take over from another.
struct State {
    explicit State(const logic::Netlist& netlist) : tallies(netlist.tallies) {
        for (const logic::RegisterSpec& spec : netlist.registers)
            slots.push_back(spec.initial);
        for (const logic::ArraySpec& spec : netlist.arrays)
            arrays.emplace_back(spec.initial).resize(spec.size);
    }

    uint64_t cycle = 0; ///< how many have been run
    /// The registers, by their numbers. Replay keeps its scratch values and constants behind them.
    std::vector<uint64_t> slots;
    std::vector<Limbs> arrays;
    /// Whole only after `Engine::settleTallies`.
    std::vector<Tally> tallies;
};

/// Takes what reporting probes say.
class Listener {
public:
    virtual ~Listener() = default;
    /// Gives true to stop the run at the end of this cycle. It must not throw.
    virtual bool report(uint32_t tag, uint64_t cycle, LimbSpan values) = 0;
};

} // namespace sluice::engine
