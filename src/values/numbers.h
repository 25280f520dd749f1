#pragma once

#include <string>

#include "support/bits.h"
#include "support/type.h"
#include "support/words.h"

namespace sluice::values {

/// Numbers in binary, as a `.npy` file or a program has them.
struct Numbers {
    enum class Kind { Unsigned, Signed, Real, Complex };

    Kind kind;
    std::string typeName; ///< as their owner knows it, such as "float64"
    Words words;          ///< as their owner has them; a complex number has two

    /// Floats are no values of an integer type, even if they are whole.
    bool canBe(const Type& type) const;
    /// Whether their bits are tokens of that type already.
    bool areTokensOf(const Type& type) const;
    /// The same, also for integers that have spare bits and use none of them.
    bool areAllTokensOf(const Type& type) const;
    /// Appends one as a token, and gives whether that is exact. Only a float can be rounded: any
    /// other number that would change is a `BadLiteral`.
    bool convert(size_t index, const Type& type, Limbs& into) const;
};

/// The f32 that equal some bf16.
Words singlesOfBfloats(WordSpan values);

/// "int8", "float16" or "complex64", for words of so many bytes.
std::string numpyName(Numbers::Kind kind, unsigned bytes);

} // namespace sluice::values
