#pragma once

// NumPy's `.npy` files.

#include "values/given.h"

namespace sluice::values {

constexpr std::string_view npyMagic = "\x93NUMPY";

/// Versions 1 to 3, in either byte order and either order of dimensions.
Given readNpy(const Source& source);

/// Integers are written in the smallest signed type that holds them, and `i1` as bool.
std::string writeNpy(LimbSpan values, const Type& type, std::span<const int64_t> shape);

} // namespace sluice::values
