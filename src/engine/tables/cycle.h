#pragma once

#include "engine/code/block.h"
#include "engine/tables/plan.h"

namespace sluice::engine::tables {

/// The slot in which a cluster keeps the entry of its last table, from one cycle to the next.
inline size_t entrySlot(const logic::Netlist& whole, size_t cluster) {
    return whole.registers.size() + cluster;
}

/// One cycle, as a block that leads to itself. It has no branch but the exits that a cycle takes if
/// the plan does not cover it: data is computed whether it is valid or not, and a register that is
/// not loaded gets its own value.
code::Block writeCycle(const logic::Netlist& whole, const Jobs& jobs, const Plan& plan);

} // namespace sluice::engine::tables
