#pragma once

#include <optional>

#include "engine/code/block.h"
#include "engine/replay/instruction.h"
#include "logic/netlist.h"

namespace sluice::engine {

/// Turns recorded cycles into blocks.
class PathLowering {
public:
    explicit PathLowering(const logic::Netlist& netlist) : netlist_(netlist) {}

    /// `exitOf(n)` is where the path's guard number `n` leads, or nothing if that is known to hold.
    code::Block lower(std::span<const Instruction> path,
                      const std::function<std::optional<code::Target>(size_t)>& exitOf);

private:
    code::Value read(Slot slot);
    void set(Slot slot, code::Value value);
    std::vector<code::Value> arguments(const Instruction& i, std::vector<code::Value> first = {});

    const logic::Netlist& netlist_;
    code::Block block_;
    std::vector<code::Value> scratch_; ///< what the slots behind the registers hold
};

} // namespace sluice::engine
