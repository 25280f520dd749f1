#pragma once

// What the attributes of a function say about how to show its run. None changes the hardware.

#include "dialects/lowering.h"

namespace sluice::dialects {

/// `sluice.unsigned` names the ports and values whose integers are shown without a sign.
void readUnsignedNames(Lowering& lowering);
/// `handshake.cfdfcThroughput`, with the blocks of `handshake.cfdfcToBBList`.
void readSolvedCycles(Lowering& lowering);

} // namespace sluice::dialects
