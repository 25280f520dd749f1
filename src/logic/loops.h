#pragma once

#include "logic/builder.h"

namespace sluice::logic {

/// Signals of a draft that all depend on each other within one cycle.
using Loop = std::vector<Signal>;

/// The combinational loops that pass through none of the signals in `without`.
std::vector<Loop> findLoops(const Netlist& draft, std::span<const Signal> without = {});

/// One shortest ring through the first signal of a loop, in the order in which values flow.
std::vector<Signal> shortestRing(const Netlist& draft, const Loop& loop);

/// Replaces a loop by acyclic logic that gives its signals the values that they settle to. The
/// result holds in the cycles in which the loop's inputs force those values.
///
/// The loop is cut at a few signals and copied once for each of them, and once more. The copies
/// compute in three values, each as a value and a bit that says whether it is known. A copy that
/// learns nothing new about the cut signals is the fixed point, so that many copies reach it.
Bit settle(Builder& builder, const Loop& loop);

} // namespace sluice::logic
