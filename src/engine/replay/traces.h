#pragma once

#include <map>

#include "engine/code/passes.h"
#include "engine/replay/table.h"

namespace sluice::engine {

constexpr size_t mostTraceCycles = 64;

/// The states that can be reached from one over *warm* paths: those that have run more than once.
class WarmStates {
public:
    WarmStates(const Table& table, StateNumber start);

    StateNumber start() const { return start_; }
    /// The warm paths of each state that has some, the most frequent first.
    const std::map<StateNumber, std::vector<PathNumber>>& paths() const { return paths_; }
    /// Of all those paths together.
    uint64_t instructions() const { return instructions_; }

private:
    StateNumber start_;
    std::map<StateNumber, std::vector<PathNumber>> paths_;
    uint64_t instructions_ = 0;
};

/// Warm states as a program, which leaves with the number of a state.
///
/// A block is a *trace*: one path of a *head* state, fused with the cycles that follow it as long
/// as their states have one warm path each. Only heads can be entered, and a guard that fails in a
/// later cycle leaves the whole trace to the interpreter.
struct Traces {
    std::vector<code::Block> blocks;
    std::vector<std::vector<PathNumber>> paths; ///< of each block, one for each cycle
    std::map<StateNumber, uint32_t> heads;      ///< with the block that each starts at
};

/// Whether a loop that nearly always goes one way also gets a block of several laps. That makes
/// most moves between buffers vanish, but takes several times as long to compile.
enum class Loops { Plain, Fused };

Traces makeTraces(const logic::Netlist& netlist, const Table& table, const WarmStates& warm,
                  Loops loops);

} // namespace sluice::engine
