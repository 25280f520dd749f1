#pragma once

#include "engine/code/block.h"
#include "engine/tables/plan.h"
#include "engine/tables/sections.h"

namespace sluice::engine::tables {

/// The slot in which a table's latest entry is kept, if a later block or cycle needs it.
inline size_t entrySlot(const logic::Netlist& whole, size_t table) {
    return whole.registers.size() + table;
}

inline size_t slotsNeeded(const logic::Netlist& whole, const Plan& plan) {
    return entrySlot(whole, plan.tables().size() + whole.devices.size());
}

/// One cycle, as blocks that lead back to the first. That has the lookups, and leaves if the plan
/// does not cover the cycle. Each section is a block of its own, and without any the first has the
/// data path too. The last steps the devices. Data is computed whether it is valid or not. The plan
/// gets the fields that the blocks read.
std::vector<code::Block> writeCycle(const logic::Netlist& whole, const Jobs& jobs, Plan& plan,
                                    const std::vector<Section>& sections);

} // namespace sluice::engine::tables
