// How many tokens pass each port, and in which cycles.
#pragma once

#include "api/options/settings.h"
#include "simulation/stimulus.h"

namespace sluice::api {

/// Plans the ports for so many calls. `hasValue` says of each argument whether the user gave it
/// one.
void planPorts(const Circuit& circuit, const RunOptions& options, uint64_t calls,
               const std::vector<bool>& hasValue, Stimulus& stimulus);

void setStalls(const Circuit& circuit, std::span<const ForPort<Stall>> stalls, uint64_t seed,
               Stimulus& stimulus);

/// The two circuits differ where one has the inputs of another.
void addPauses(const Circuit& ofPorts, const Circuit& ofChannels,
               std::span<const ForPort<CycleSpans>> pauses, Stimulus& stimulus);

} // namespace sluice::api
