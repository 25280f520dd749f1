#pragma once

// The units that are the same in every dialect.

#include "units/wiring.h"

namespace sluice::units {

Behaviour wire();
Behaviour source();
Behaviour never();
Behaviour sink();
/// Faults at a token that is false. If it has a second input, only where that is true.
Behaviour assertion(std::string message);
/// One without a trigger always has its token.
Behaviour constant(Limbs value, bool triggered);

/// Where an access lies in its memory unit's array.
struct Address {
    Word offset;
    Bit inside;
    std::vector<Word> indices;
};

/// The address that has one index for each dimension.
Address locate(const Wiring& unit, std::vector<Word> indices);

/// Stops the run if `accesses` holds while the address, which came from `input`, is out of range.
void checkRange(const Wiring& unit, size_t input, Bit accesses, const Address& address,
                std::string_view verb);

} // namespace sluice::units
