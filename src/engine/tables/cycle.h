#pragma once

#include "engine/tables/block_writer.h"

namespace sluice::engine::tables {

/// One cycle, as blocks that lead back to the first. That has the lookups, and leaves if the plan
/// does not cover the cycle. It also has the data path, which is computed whether it is valid or
/// not, but for the sections. Those follow, with a block for each case, and last the devices step.
/// The plan gets the fields that the blocks read, and the state the slots.
std::vector<code::Block> writeCycle(const logic::Netlist& whole, const Tasks& tasks, Plan& plan,
                                    const std::vector<Section>& sections, State& state);

} // namespace sluice::engine::tables
