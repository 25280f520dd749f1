#pragma once

// This header is slow to compile. Include it only where integers wider than 64 bits are computed.

#include <algorithm>

// g++ 12 mistakes the union in Boost's integers for an uninitialised one.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <boost/multiprecision/cpp_int.hpp>

#include "support/bits.h"

namespace sluice {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

inline BigInteger unsignedInteger(LimbSpan limbs) {
    BigInteger value;
    for (size_t i = limbs.size(); i-- > 0;)
        value = value << 64 | limbs[i];
    return value;
}

inline BigInteger signedInteger(LimbSpan limbs, unsigned width) {
    const BigInteger value = unsignedInteger(limbs);
    return bit_test(value, width - 1) ? value - (BigInteger(1) << width) : value;
}

/// `value` modulo 2 to the `width`.
inline Limbs wrapToLimbs(BigInteger value, unsigned width) {
    const BigInteger modulus = BigInteger(1) << width;
    value %= modulus;
    if (value < 0)
        value += modulus;
    Limbs limbs(limbsFor(width));
    for (uint64_t& limb : limbs) {
        limb = static_cast<uint64_t>(value & UINT64_MAX);
        value >>= 64;
    }
    return limbs;
}

} // namespace sluice
