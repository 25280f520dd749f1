#include "vector_kernels.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cast/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Rounds in the float unit: adding a power of two whose last place is the 8-bit format's leaves
/// the rounded mantissa in the low bits of the sum.
template <class Floats>
HWY_INLINE void quantizeRun(Floats floats, const Cast& cast, float factor, const uint16_t* from,
                            uint8_t* to, size_t count) {
    const hn::RebindToSigned<Floats> ints;
    const hn::Rebind<int16_t, Floats> shorts;
    const hn::Rebind<uint8_t, Floats> bytes;
    const int dropped = 23 - cast.mantissaBits;
    const auto leastNormal = Set(ints, (128 - cast.bias) << 23);
    const auto gap = Set(ints, dropped << 23);
    const auto scale = Set(floats, factor);
    const auto nan = Set(shorts, 0x80);
    const auto ceiling = Set(shorts, cast.saturates ? 127 : 128);
    for (size_t i = 0; i < count; i += Lanes(floats)) {
        const auto half = BitCast(shorts, LoadU(hn::Rebind<uint16_t, Floats>(), from + i));
        const auto magnitude = And(half, Set(shorts, 0x7FFF));
        const auto v =
            Mul(PromoteTo(floats, BitCast(hn::Rebind<hwy::float16_t, Floats>(), magnitude)), scale);
        const auto e = Max(And(BitCast(ints, v), Set(ints, 0x7F800000)), leastNormal);
        const auto big = Add(e, gap);
        const auto n = Sub(BitCast(ints, Add(v, BitCast(floats, big))), big);
        const auto rounded = Add(ShiftRightSame(Sub(e, leastNormal), dropped), n);

        // The rest needs only 16 bits, on which it takes half the time.
        const auto code = Min(DemoteTo(shorts, rounded), ceiling);
        const auto sign = And(hn::ShiftRight<8>(half), nan);
        const auto withSign = Or(code, IfThenZeroElse(Eq(code, Zero(shorts)), sign));
        const auto special = Gt(magnitude, Set(shorts, 0x7BFF));
        StoreU(DemoteTo(bytes, IfThenElse(special, nan, withSign)), bytes, to + i);
    }
}

void cast(const Cast& cast, const uint16_t* src, uint8_t* dst) {
    const hn::CappedTag<float, 16> floats;
    const float factor = std::ldexp(1.0F, -cast.scale);
    const auto convert = [&](const uint16_t* from, uint8_t* to, size_t count) HWY_ATTR {
        const size_t whole = count - count % Lanes(floats);
        quantizeRun(floats, cast, factor, from, to, whole);
        quantizeRun(hn::CappedTag<float, 1>(), cast, factor, from + whole, to + whole,
                    count - whole);
    };
    if (cast.layout == Cast::Layout::Linear) {
        convert(src, dst, cast.elements);
        return;
    }
    // Sixteen columns lie side by side in both layouts.
    for (size_t panel = 0; panel < cast.columns(); panel += 32)
        for (size_t r = 0; r < cast.panelRows; ++r)
            for (size_t c = panel; c < panel + 32; c += 16, dst += 16) {
                const auto from = cast.sourceOf(r, c);
                const size_t valid = from ? std::min<size_t>(16, cast.validColumns - c) : 0;
                convert(src + from.value_or(0), dst, valid);
                std::fill(dst + valid, dst + 16, 0);
            }
}

} // namespace sluice::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::models {

HWY_EXPORT(cast);

void dispatchCast(const Cast& shape, Buffers& buffers) {
    HWY_DYNAMIC_DISPATCH(cast)(shape, buffers[0].data<uint16_t>(), buffers[1].data<uint8_t>());
}

} // namespace sluice::models
#endif
