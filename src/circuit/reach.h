#pragma once

#include "circuit/circuit.h"

namespace sluice {

enum class Direction { Downstream, Upstream };

/// The units that lie in that direction from `origins` along the channels that `wanted` picks, and
/// those themselves.
IdVector<UnitId, bool> unitsReached(const Circuit& circuit, std::span<const UnitId> origins,
                                    Direction direction,
                                    const std::function<bool(ChannelId)>& wanted);

/// The units from which tokens can flow to one of `targets`, and those themselves.
IdVector<UnitId, bool> unitsThatFeed(const Circuit& circuit, std::span<const UnitId> targets);

/// For each unit, whether what it puts out reaches anything but forks, buffers and sinks.
IdVector<UnitId, bool> unitsThatAreUsed(const Circuit& circuit);

} // namespace sluice
