#pragma once

#include "analysis/cycles/state.h"
#include "sluice/results.h"

namespace sluice::report {

/// The cycle that a run does next: some channels, and what is in the units at their ends.
found::State stateOf(Run& run, std::span<const ChannelAlias> channels);

found::State::Queue recordOf(const Circuit& circuit, const analysis::QueueState& queue);
/// A line for each entry.
std::vector<std::string> linesOf(const found::State::Queue& queue);

/// Unless it is to be `whole`, channels without a token are only counted.
std::string summarise(const found::State& state, bool whole);

} // namespace sluice::report
