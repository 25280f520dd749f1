#pragma once

#include "units/hardware.h"

namespace sluice::units {

/// Warns when an offer changes or is withdrawn while a fork has passed it to only some outputs: its
/// outputs then get different tokens. Only forks that a wavering unit can reach are watched.
void watchWaveringOffers(Hardware& hardware);

} // namespace sluice::units
