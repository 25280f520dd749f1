#pragma once

#include <string>

#include "support/bits.h"
#include "support/type.h"

namespace sluice::values {

/// Numbers in binary, as a `.npy` file or a program has them.
struct Numbers {
    enum class Kind { Unsigned, Signed, Float, Double };

    Kind kind;
    std::string typeName; ///< as their owner knows it, such as "float64"
    Limbs words = {};     ///< one for each; a signed one is extended to 64 bits

    /// Floats are no values of an integer type, even if they are whole.
    bool canBe(const Type& type) const;
    /// Appends one as a token, and gives whether that is exact. Only a double can be rounded: any
    /// other number that would change is a `BadLiteral`.
    bool convert(size_t index, const Type& type, Limbs& into) const;
};

} // namespace sluice::values
