#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "support/bits.h"
#include "support/type.h"

namespace sluice {

/// Text that is no value of its type. The caller knows where it stood, and adds that.
struct BadLiteral : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Appends the limbs of one token: `-7`, `0xff`, `true`, `2.5e-3`, `nan` or `(1, (2, 3))`.
/// An integer may be written signed or unsigned, and is never cut. Hex gives a float's bits.
void parseLiteral(std::string_view text, const Type& type, Limbs& into);

/// The double with the same shortest decimal as a float: 0.1 for the f32 that is nearest to 0.1.
double shortestDouble(uint64_t bits, const Type& type);

/// Integers are signed, but for `i1`. Floats are the shortest decimal that reads back the same.
std::string formatLiteral(LimbSpan value, const Type& type);
/// The same, but a NaN is written as its bits, since a circuit can tell one from another.
std::string formatExactly(LimbSpan value, const Type& type);

} // namespace sluice
