#pragma once

// The float types as numbers: f16, bf16, f32 and f64.

#include "support/bits.h"
#include "support/type.h"

namespace sluice {

double realValue(uint64_t bits, const Type& type);
/// The bits of the nearest float, with ties to even. Every NaN gets one pattern.
uint64_t nearestReal(long double value, const Type& type);

} // namespace sluice
