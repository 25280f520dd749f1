#pragma once

#include <optional>
#include <set>

#include "engine/code/block.h"
#include "engine/tables/sections.h"

namespace sluice::engine::tables {

/// The slot in which a table's latest entry is kept, if a later block or cycle needs it.
inline size_t entrySlot(const logic::Netlist& whole, size_t table) {
    return whole.registers.size() + table;
}

/// Whether a signal selects one of two registers by a tapped bit, which can then be the address.
bool isPick(const Tasks& tasks, Signal signal);

/// What the blocks of a cycle know of the slots.
struct SlotUse {
    std::set<uint32_t> free; ///< of tabled registers, which nothing reads while tables run
    /// Where the first block keeps values that a later one needs, and could no longer compute.
    std::map<Signal, size_t> saved;
};

/// Writes the blocks of a cycle, one after another. The first has the lookups.
class BlockWriter {
public:
    BlockWriter(const logic::Netlist& whole, const Tasks& tasks, Plan& plan, const SlotUse& slots);

    void exitIf(Signal signal);
    void lookUp(uint32_t number);
    void save(Signal signal, size_t slot);
    /// They all read the state as it is before the first of them.
    void carryOut(std::span<const logic::Effect* const> effects);
    /// Carries out the effects of a case, or goes to `otherwise` if it is not the cycle's.
    void tryCase(const Section& section, const std::vector<bool>& enabled, code::Target otherwise);
    /// Gives the block, and starts another.
    code::Block finish(code::Target next);

    /// The entries in the first block, by table.
    const std::map<uint32_t, code::Value>& lookedUp() const { return lookedUp_; }
    /// Whether some block takes a table's entry from its slot.
    bool isKept(uint32_t table) const { return kept_.contains(table); }

private:
    code::Value valueOf(Signal root);
    code::Value compute(Signal signal);
    void define(Signal signal, code::Value value);
    code::Value keptEntry(uint32_t table);
    code::Value field(FieldNumber number);
    code::Value tap(Signal signal, uint32_t factor);
    bool isSaved(Signal signal) const;
    std::optional<uint32_t> freeSlotFor(const logic::Effect& effect) const;
    void carryOut(const logic::Effect& effect);

    const logic::Netlist& whole_;
    const logic::Netlist& netlist_;
    const Tasks& tasks_;
    Plan& plan_;
    const SlotUse& slots_;
    Plan::Moment moment_ = Plan::Moment::BeforeLookups;
    std::map<uint32_t, code::Value> lookedUp_;
    std::set<uint32_t> kept_;

    code::Block block_;
    std::map<uint32_t, code::Value> loaded_; ///< the entries that it has taken from their slots
    std::vector<code::Value> values_;        ///< of each signal
    std::vector<Signal> defined_;            ///< those that have one
    std::vector<Signal> stack_;
};

} // namespace sluice::engine::tables
