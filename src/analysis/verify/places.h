// The places at which patient units can tell the time after all, unless the causal order settles
// them: merges, the groups of a queue, accesses to one word, and the end of the run.
#pragma once

#include "analysis/verify/proof.h"
#include "analysis/verify/recording.h"

namespace sluice::verify {

bool hasPlaces(const Network& network);

/// Adds an obstacle and some aims for each place that is left open.
void settlePlaces(const Network& network, const Recording& recording, const Stimulus& stimulus,
                  const Scope& scope, Proof& proof);

} // namespace sluice::verify
