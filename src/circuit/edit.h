#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// Ends a channel at a copy of `pattern`, which then feeds each of `consumers`: a sink has none, a
/// buffer one, a fork several. The channel keeps its producer, so that is where it is counted.
UnitId interpose(Circuit& circuit, ChannelId channel, Unit pattern, std::span<const Pin> consumers);

/// Puts a copy of `buffer` on a channel.
UnitId addBuffer(Circuit& circuit, ChannelId channel, const Unit& buffer);

/// Puts a copy of `buffer` on each channel that `wanted` picks.
void addBuffers(Circuit& circuit, const Unit& buffer, const std::function<bool(ChannelId)>& wanted);

} // namespace sluice
