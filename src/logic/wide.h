#pragma once

#include "logic/builder.h"

namespace sluice::logic {

/// An operator on integers of more than 64 bits, as operators on their limbs.
Word applyToLimbs(Op op, Word a, Word b);

} // namespace sluice::logic
