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

/// Stores the codes of some halves, given how their magnitudes round.
template <class Shorts, class V>
HWY_INLINE void storeCodes(Shorts shorts, V half, V rounded, V ceiling, uint8_t* to) {
    const hn::Rebind<uint8_t, Shorts> bytes;
    const V nan = Set(shorts, 0x80);
    const V code = Min(rounded, ceiling);
    const V withSign =
        Or(code, IfThenZeroElse(Eq(code, Zero(shorts)), And(hn::ShiftRight<8>(half), nan)));
    const auto special = Gt(And(half, Set(shorts, 0x7FFF)), Set(shorts, 0x7BFF));
    StoreU(DemoteTo(bytes, IfThenElse(special, nan, withSign)), bytes, to);
}

/// Rounds in the float unit: adding a power of two whose last place is the 8-bit format's leaves
/// the rounded mantissa in the low bits of the sum.
template <class Floats>
HWY_INLINE void quantizeRun(Floats floats, const Cast& cast, float factor, const uint16_t* from,
                            uint8_t* to, size_t count) {
    const hn::RebindToSigned<Floats> ints;
    const hn::Rebind<int16_t, Floats> shorts;
    const int dropped = 23 - cast.mantissaBits;
    const auto leastNormal = Set(ints, (128 - cast.bias) << 23);
    const auto gap = Set(ints, dropped << 23);
    const auto scale = Set(floats, factor);
    const auto ceiling = Set(shorts, cast.saturates ? 127 : 128);
    for (size_t i = 0; i < count; i += Lanes(floats)) {
        const auto half = BitCast(shorts, LoadU(hn::Rebind<uint16_t, Floats>(), from + i));
        const auto magnitude = And(half, Set(shorts, 0x7FFF));
        const auto v =
            Mul(PromoteTo(floats, BitCast(hn::Rebind<hwy::float16_t, Floats>(), magnitude)), scale);
        const auto e = Max(And(BitCast(ints, v), Set(ints, 0x7F800000)), leastNormal);
        const auto big = Add(e, gap);
        const auto n = Sub(BitCast(ints, Add(v, BitCast(floats, big))), big);
        storeCodes(shorts, half,
                   DemoteTo(shorts, Add(ShiftRightSame(Sub(e, leastNormal), dropped), n)), ceiling,
                   to + i);
    }
}

/// The same in 16 bits, and so in half the time. That works unless a subnormal half can become a
/// normal code. Gives how many it has done.
///
/// A magnitude loses `lowering` from its exponent, or as much as leaves that at 1, and is shifted
/// right by what is left to lose. That shift is a product, whose upper half is the code and whose
/// lower half says how to round it.
HWY_INLINE size_t quantizeNarrowly(const Cast& cast, [[maybe_unused]] const uint16_t* from,
                                   [[maybe_unused]] uint8_t* to, [[maybe_unused]] size_t count) {
    const int lowering = 15 + cast.scale - cast.bias;
    if (HWY_TARGET == HWY_SCALAR || lowering < 0 || lowering > 30)
        return 0;
    size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
    const hn::CappedTag<uint16_t, 16> words;
    const hn::RebindToSigned<decltype(words)> shorts;
    const hn::Repartition<uint8_t, decltype(words)> bytes;
    alignas(16) static constexpr uint8_t eighths[2][16] = {
        {32, 16, 8, 4, 2, 1}, {64, 32, 16, 8, 4, 2, 1}}; // of the factors
    const auto table = LoadDup128(bytes, eighths[cast.mantissaBits - 2]);
    const auto most = Set(shorts, lowering << 10);
    const auto ceiling = Set(shorts, cast.saturates ? 127 : 128);
    for (; done + Lanes(words) <= count; done += Lanes(words)) {
        const auto half = LoadU(words, from + done);
        const auto exponent =
            BitCast(shorts, SaturatedSub(And(half, Set(words, 0x7C00)), Set(words, 0x400)));
        const auto lost = Min(exponent, most);
        const auto lowered = Sub(And(half, Set(words, 0x7FFF)), BitCast(words, lost));
        const auto shift =
            Or(Min(hn::ShiftRight<10>(Sub(most, lost)), Set(shorts, 15)), Set(shorts, 0xF00));
        const auto factor =
            hn::ShiftLeft<3>(BitCast(words, TableLookupBytes(table, BitCast(bytes, shift))));
        const auto code = MulHigh(lowered, factor);
        const auto rest = Or(Mul(lowered, factor), And(code, Set(words, 1)));
        const auto rounded = Add(code, hn::ShiftRight<15>(AverageRound(rest, Set(words, 0x7FFE))));
        storeCodes(shorts, BitCast(shorts, half), BitCast(shorts, rounded), ceiling, to + done);
    }
#endif
    return done;
}

void cast(const Cast& cast, const uint16_t* src, uint8_t* dst) {
    const hn::CappedTag<float, 16> floats;
    const float factor = std::ldexp(1.0F, -cast.scale);
    const auto convert = [&](const uint16_t* from, uint8_t* to, size_t count) HWY_ATTR {
        const size_t whole = count - count % Lanes(floats);
        const size_t done = quantizeNarrowly(cast, from, to, whole);
        quantizeRun(floats, cast, factor, from + done, to + done, whole - done);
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
