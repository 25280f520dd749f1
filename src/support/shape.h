#pragma once

#include "support/type.h"

namespace sluice {

/// The number of words in an array of static shape, up to the largest number.
uint64_t wordsIn(std::span<const int64_t> shape);

/// "4x6x3 f32"
std::string describeArray(std::span<const int64_t> shape, const Type& element);

} // namespace sluice
