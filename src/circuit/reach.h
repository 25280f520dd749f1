#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// The units from which tokens can flow to one of `targets`, and those themselves.
IdVector<UnitId, bool> unitsThatFeed(const Circuit& circuit, std::span<const UnitId> targets);

/// Sets `decouples` on the deep buffers, and on those of two slots that lie on no ring.
void markDecouplingBuffers(Circuit& circuit);

/// For each unit, whether what it puts out reaches anything but forks, buffers and sinks.
IdVector<UnitId, bool> unitsThatAreUsed(const Circuit& circuit);

} // namespace sluice
