#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// Ends a channel at a copy of `pattern`, which then feeds each of `consumers`: a sink has none, a
/// buffer one, a fork several. The channel keeps its producer, so that is where it is counted.
UnitId interpose(Circuit& circuit, ChannelId channel, Unit pattern, std::span<const Pin> consumers);

/// Whether a buffer may be put on a channel without changing what the circuit computes.
enum class RoomOn : uint8_t {
    Never,    ///< its timing is part of a protocol
    Useless,  ///< it leads to a sink
    Together, ///< only if the channel that it is paired with gets the same
    Freely,
};
RoomOn roomOn(const Circuit& circuit, ChannelId channel);

/// Puts a copy of `buffer` on a channel.
UnitId addBuffer(Circuit& circuit, ChannelId channel, const Unit& buffer);

/// Puts a copy of `buffer` on each channel that `wanted` picks.
void addBuffers(Circuit& circuit, const Unit& buffer, const std::function<bool(ChannelId)>& wanted);

/// Puts one on every channel where room is of use.
void addRoomEverywhere(Circuit& circuit, const Unit& buffer);

} // namespace sluice
