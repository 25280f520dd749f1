#pragma once

// NumPy's `.npy` files.

#include "values/given.h"

namespace sluice::values {

constexpr std::string_view npyMagic = "\x93NUMPY";

/// Versions 1 to 3, in either byte order and either order of dimensions.
Given readNpy(const Source& source);

/// Numbers of up to 64 bits, and vectors of them.
bool npyHolds(const Type& type);

/// A vector adds its axes. NumPy has no bf16, so that is written as f32.
/// Integers are written in the smallest type that holds them, and `i1` as bool. Floats that are
/// twice as many as the shape has room for are the parts of complex numbers.
std::string writeNpy(WordSpan values, const Type& type, std::span<const int64_t> shape);

/// Puts the elements of an array whose first index runs fastest into row-major order.
Words fromColumnMajor(const Words& words, std::span<const int64_t> shape);

} // namespace sluice::values
