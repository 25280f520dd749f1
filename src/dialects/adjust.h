#pragma once

// The options that change single units and channels, as an edit of the file would.

#include "circuit/circuit.h"
#include "dialects/options.h"

namespace sluice::dialects {

void applyUnitSettings(Circuit& circuit, const BuildOptions& options);

/// Adds a warning for each option that has found nothing to apply to.
void warnOfIdleOptions(Circuit& circuit, const BuildOptions& options);
void showUnsigned(Circuit& circuit);

/// Adds the buffers of `--room`, of the kind that `size` writes.
void addChosenRoom(Circuit& circuit, const BuildOptions& options);

} // namespace sluice::dialects
