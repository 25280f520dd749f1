// The units with which Dynamatic lets a loop run ahead of its condition. A token that depends on a
// guess is *marked*. docs/timing.md has the idea in words.
#pragma once

#include "circuit/behaviour.h"
#include "units/wiring.h"

namespace sluice::units::dynamatic {

/// Inputs: the trigger, the true value. Outputs: the guess, and the codes `issue`, `history` and
/// `verdict`.
Behaviour speculator(uint64_t depth);
/// Inputs: `issue`, `history`, the token.
Behaviour saveCommit(uint64_t depth);
/// Inputs: the verdict, the token.
Behaviour commit();
/// Inputs: the tag, the token. Outputs: for a marked tag, and for an unmarked one.
Behaviour speculatingBranch();

} // namespace sluice::units::dynamatic
