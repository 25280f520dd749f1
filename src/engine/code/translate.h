#pragma once

// A netlist's nodes and effects as instructions that do not branch. `values` has what the block
// has made of the signals so far.

#include "engine/code/block.h"
#include "logic/netlist.h"

namespace sluice::engine::code {

inline Value addLoad(Block& block, const logic::Netlist& netlist, uint32_t reg) {
    return block.add(Kind::Load, netlist.registers[reg].width, {}, reg);
}

Value addNode(Block& block, const logic::Netlist& netlist, const logic::Node& node,
              std::span<const logic::Signal> operands, std::span<const Value> values);

/// For a load, a write, a report or a step. What is not loaded or written gets its own value.
void addEffect(Block& block, const logic::Netlist& netlist, const logic::Effect& effect,
               std::span<const logic::Signal> operands, std::span<const Value> values);

} // namespace sluice::engine::code
