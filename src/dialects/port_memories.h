#pragma once

#include "circuit/circuit.h"
#include "dialects/options.h"

namespace sluice::dialects {

/// The memories that hlstool has turned into ports, by names such as `NAME_ld0.addr`.
PortMemories findPortMemories(const Circuit& circuit);

/// Puts each memory behind its ports, which then are no longer ports. Ids stay as they are.
void attachPortMemories(Circuit& circuit, const PortMemories& memories);

} // namespace sluice::dialects
