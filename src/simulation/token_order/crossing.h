#pragma once

// Between the state of the equations before some cycle, and that of the rules.

#include "simulation/model.h"
#include "simulation/token_order/runner.h"

namespace sluice::token_order {

/// A leap starts from times that the state of a cycle can only suggest. After so many cycles, none
/// of them shows any more.
inline uint64_t shortestLeap(const Graph& graph) {
    return 4 * graph.mostStages + 4;
}

/// Sets the runner to the state of a netlist. Gives false if the rules do not cover that state.
bool takeOff(Runner& runner, const Model& model, engine::State& from);

/// The runner must have done all that comes before its horizon, and nothing else. Moves the state
/// and the record on to that cycle. Gives false, and changes nothing, if tokens that still wait
/// break a rule.
bool land(Runner& runner, const Model& model, engine::State& state, units::Record& record);

} // namespace sluice::token_order
