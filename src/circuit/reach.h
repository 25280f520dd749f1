#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// The units from which tokens can flow to one of `targets`, and those themselves.
IdVector<UnitId, bool> unitsThatFeed(const Circuit& circuit, std::span<const UnitId> targets);

/// For each unit, whether what it puts out reaches anything but forks, buffers and sinks.
IdVector<UnitId, bool> unitsThatAreUsed(const Circuit& circuit);

} // namespace sluice
