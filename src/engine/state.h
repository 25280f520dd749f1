#pragma once

#include <algorithm>
#include <stdexcept>

#include "logic/netlist.h"
#include "support/words.h"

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
        last = count ? std::max(last, more.last) : more.last;
        count += more.count;
    }
};

/// All that changes while a netlist runs. Every tier works on the same state, and leaves it whole
/// between two calls of `run`, so any tier can take over from another.
struct State {
    /// For the comparisons of one that is folded.
    static constexpr size_t scratchOfADevice = 16384;

    explicit State(const logic::Netlist& netlist) : tallies(netlist.tallies) {
        // No tier needs more than a slot for each value and each operand. Most are never touched.
        slots.reserve(netlist.registers.size() + 5 * netlist.nodes.size() +
                      2 * netlist.lists.size() + scratchOfADevice * netlist.devices.size());
        for (const logic::RegisterSpec& spec : netlist.registers)
            slots.push_back(spec.initial);
        for (const logic::ArraySpec& spec : netlist.arrays)
            arrays.emplace_back(spec.bytes, spec.size).write(0, spec.initial);
    }

    /// Goes back to before the first cycle, and moves nothing.
    void reset(const logic::Netlist& netlist) {
        cycle = 0;
        std::ranges::fill(tallies, Tally());
        std::ranges::transform(netlist.registers, slots.begin(), &logic::RegisterSpec::initial);
        for (size_t i = 0; i < arrays.size(); ++i) {
            arrays[i].zero();
            arrays[i].write(0, netlist.arrays[i].initial);
        }
    }

    /// Makes sure of this many slots. They never move, since code holds their addresses.
    void needSlots(size_t count) {
        if (count > slots.capacity())
            throw std::logic_error("a tier needs more slots than the netlist explains");
        if (count > slots.size())
            slots.resize(count);
    }
    void step(const logic::DeviceSpec& spec) { spec.device->step(&slots[spec.firstRegister]); }

    uint64_t cycle = 0; ///< how many have been run
    /// The registers, by their numbers. The tier that is running may use the slots behind them.
    std::vector<uint64_t> slots;
    std::vector<Words> arrays;
    /// Whole only after `Engine::settleTallies`.
    std::vector<Tally> tallies;
};

/// Takes what reporting probes say: by cycle, and within a cycle in the order of the effects.
class Listener {
public:
    virtual ~Listener() = default;
    virtual void report(uint32_t tag, uint64_t cycle, LimbSpan values) = 0;
};

/// Sees every signal of the cycles that it attends.
class Witness {
public:
    virtual ~Witness() = default;
    /// Before the first cycle, every signal counts as 0.
    virtual void changes(logic::Signal signal, uint64_t value) = 0;
    /// A device is about to step, with its inputs loaded.
    virtual void steps(uint32_t device) = 0;
};

/// The memory that some vectors hold.
template <class... Items>
size_t bytesOf(const std::vector<Items>&... vectors) {
    return ((vectors.capacity() * sizeof(Items)) + ...); // NOLINT(bugprone-sizeof-expression)
}

} // namespace sluice::engine
