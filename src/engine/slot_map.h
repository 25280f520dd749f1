#pragma once

#include <unordered_map>

#include "engine/instruction.h"
#include "engine/state.h"

namespace sluice::engine {

/// How replay uses `State::slots`: the registers, then the arguments of calls and reports, then
/// scratch values, which last for one path, and then constants.
class SlotMap {
public:
    /// Lays the slots out for netlists that share their registers.
    SlotMap(std::span<const logic::Netlist> netlists, State& state) : state_(state) {
        uint32_t arguments = 0;
        uint32_t scratch = 1; // one breaks rings of moves
        for (const logic::Netlist& netlist : netlists) {
            for (const logic::Node& node : netlist.nodes) {
                scratch += node.control || node.op == logic::Op::Register ? 0 : 1;
                if (node.op == logic::Op::Call)
                    arguments = std::max(arguments, node.fields[2]);
            }
            for (const logic::Effect& effect : netlist.effects)
                arguments = std::max(arguments, effect.count);
        }
        firstArgument = static_cast<Slot>(netlists[0].registers.size());
        firstScratch = firstArgument + arguments;
        firstConstant = firstScratch + scratch;
        state.slots.resize(firstConstant);
    }

    Slot constant(uint64_t value) {
        const auto [entry, isNew] =
            constants_.try_emplace(value, static_cast<Slot>(state_.slots.size()));
        if (isNew)
            state_.slots.push_back(value);
        return entry->second;
    }

    Slot firstArgument = 0;
    Slot firstScratch = 0;
    Slot firstConstant = 0;

private:
    State& state_;
    std::unordered_map<uint64_t, Slot> constants_;
};

} // namespace sluice::engine
