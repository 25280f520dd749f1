#include "vector_kernels.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cgemm/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Computes blocks of one vector of rows by four columns, from copies of A and B in which a block's
/// operands lie in the order of their use, with real and imaginary parts apart.
class BlockedProduct {
public:
    BlockedProduct(const Cgemm& shape, Buffers& buffers)
        : p_(shape), a_(buffers[0].data<float>()), b_(buffers[1].data<float>()),
          c_(buffers[2].data<float>()), depth_(shape.tilesIn(shape.k) * shape.tile) {}

    void run() {
        const size_t lanes = Lanes(Tag());
        // The copy of B stays in the second-level cache while all of A passes by.
        const size_t panel = width * std::max<size_t>(1, (size_t{1} << 15) / (width * depth_ + 1));
        const Packed rows =
            pack(p_.m, lanes, [&](size_t i, size_t l) { return a_ + p_.a.at(i, l); });
        const Packed columns =
            pack(p_.n, width, [&](size_t j, size_t l) { return b_ + p_.b.at(l, j); });
        for (size_t first = 0; first < p_.n; first += panel)
            for (size_t i = 0; i < p_.m; i += lanes)
                for (size_t j = first; j < std::min(p_.n, first + panel); j += width) {
                    const bool mayUnderflow =
                        p_.flushes &&
                        double{rows.least[i / lanes]} * columns.least[j / width] < leastSafeProduct;
                    float sums[width][2 * stride] = {};
                    (mayUnderflow ? sum<true> : sum<false>)(rows.words.data() + 2 * i * depth_,
                                                            columns.words.data() + 2 * j * depth_,
                                                            depth_, p_.tile, sums);
                    for (size_t column = 0; column < std::min(width, p_.n - j); ++column) {
                        float* const c = c_ + p_.c.at(i, j + column);
                        const size_t count = std::min(lanes, p_.m - i);
                        p_.flushes ? finish<true>(sums[column], c, count)
                                   : finish<false>(sums[column], c, count);
                    }
                }
    }

private:
    using Tag = hn::CappedTag<float, 16>;
    using V = hn::Vec<Tag>;
    static constexpr size_t width = 4;
    static constexpr size_t stride = 16;

    /// From here on, every product is a multiple of the least normal number. So is each sum of
    /// them, and none needs flushing.
    static constexpr double leastSafeProduct = 0x1p-102;

    template <bool flushes>
    struct Arithmetic {
        static HWY_INLINE V flush(V x) {
            if constexpr (flushes)
                return IfThenElse(Lt(Abs(x), Set(Tag(), FLT_MIN)), And(x, SignBit(Tag())), x);
            return x;
        }
        static HWY_INLINE V load(const float* from) { return flush(LoadU(Tag(), from)); }
        static HWY_INLINE V splat(float value) { return flush(Set(Tag(), value)); }
        static HWY_INLINE V add(V x, V y) { return flush(Add(x, y)); }
        static HWY_INLINE V sub(V x, V y) { return flush(Sub(x, y)); }
        static HWY_INLINE V mul(V x, V y) { return flush(Mul(x, y)); }

        static HWY_INLINE void accumulate(V& tr, V& ti, V ar, V ai, const float* b) {
            const V br = Set(Tag(), b[0]);
            const V bi = Set(Tag(), b[width]);
            tr = sub(add(tr, mul(ar, br)), mul(ai, bi));
            ti = add(add(ti, mul(ai, br)), mul(ar, bi));
        }
        static HWY_INLINE void addInto(float* sums, V tr, V ti) {
            StoreU(add(LoadU(Tag(), sums), tr), Tag(), sums);
            StoreU(add(LoadU(Tag(), sums + stride), ti), Tag(), sums + stride);
        }
    };

    /// Its words are flushed already, if the mode is to do that.
    struct Packed {
        std::vector<float> words;
        std::vector<float> least; ///< the least magnitude of each group, but for 0
    };

    template <class Element>
    Packed pack(size_t count, size_t group, Element element) const {
        const size_t groups = (count + group - 1) / group;
        Packed packed{std::vector<float>(groups * group * 2 * depth_),
                      std::vector(groups, FLT_MAX)};
        for (size_t first = 0; first < count; first += group)
            for (size_t l = 0; l < p_.k; ++l) {
                float* const to = packed.words.data() + 2 * (first * depth_ + l * group);
                for (size_t i = 0; i < std::min(group, count - first); ++i) {
                    to[i] = element(first + i, l)[0];
                    to[group + i] = element(first + i, l)[1];
                }
            }
        for (size_t number = 0; p_.flushes && number < groups; ++number)
            for (float& word :
                 std::span(packed.words).subspan(number * group * 2 * depth_, group * 2 * depth_)) {
                if (std::abs(word) < FLT_MIN)
                    word = std::copysign(0.0F, word);
                else if (std::abs(word) < packed.least[number])
                    packed.least[number] = std::abs(word);
            }
        return packed;
    }

    template <bool flushes>
    HWY_NOINLINE static void sum(const float* a, const float* b, size_t depth, size_t tile,
                                 float (&sums)[width][2 * stride]) {
        using Ops = Arithmetic<flushes>;
        const size_t lanes = Lanes(Tag());
        for (size_t first = 0; first < depth; first += tile) {
            // Adding to -0 changes nothing, so the first product of a tile needs no case of its
            // own.
            const V start = SignBit(Tag());
            V r0 = start, i0 = start, r1 = start, i1 = start, r2 = start, i2 = start, r3 = start,
              i3 = start;
            for (size_t l = 0; l < tile; ++l, a += 2 * lanes, b += 2 * width) {
                const V ar = LoadU(Tag(), a);
                const V ai = LoadU(Tag(), a + lanes);
                Ops::accumulate(r0, i0, ar, ai, b);
                Ops::accumulate(r1, i1, ar, ai, b + 1);
                Ops::accumulate(r2, i2, ar, ai, b + 2);
                Ops::accumulate(r3, i3, ar, ai, b + 3);
            }
            Ops::addInto(sums[0], r0, i0);
            Ops::addInto(sums[1], r1, i1);
            Ops::addInto(sums[2], r2, i2);
            Ops::addInto(sums[3], r3, i3);
        }
    }

    template <bool flushes>
    void finish(const float* sums, float* c, size_t rows) const {
        using Ops = Arithmetic<flushes>;
        float parts[2 * stride] = {};
        for (size_t word = 0; word < 2 * rows; ++word)
            parts[word % 2 * stride + word / 2] = std::abs(c[word]) <= FLT_MAX ? c[word] : 0;
        const V sr = Ops::load(sums), si = Ops::load(sums + stride), cr = Ops::load(parts),
                ci = Ops::load(parts + stride);
        const V alphaRe = Ops::splat(std::bit_cast<float>(p_.alpha[0])),
                alphaIm = Ops::splat(std::bit_cast<float>(p_.alpha[1]));
        const V betaRe = Ops::splat(std::bit_cast<float>(p_.beta[0])),
                betaIm = Ops::splat(std::bit_cast<float>(p_.beta[1]));
        StoreU(Ops::add(Ops::sub(Ops::mul(sr, alphaRe), Ops::mul(si, alphaIm)),
                        Ops::sub(Ops::mul(cr, betaRe), Ops::mul(ci, betaIm))),
               Tag(), parts);
        StoreU(Ops::add(Ops::add(Ops::mul(si, alphaRe), Ops::mul(sr, alphaIm)),
                        Ops::add(Ops::mul(cr, betaIm), Ops::mul(ci, betaRe))),
               Tag(), parts + stride);
        for (size_t word = 0; word < 2 * rows; ++word)
            c[word] = parts[word % 2 * stride + word / 2];
    }

    const Cgemm& p_;
    const float* a_;
    const float* b_;
    float* c_;
    size_t depth_; ///< k, filled up with zeros to whole tiles
};

void cgemm(const Cgemm& shape, Buffers& buffers) {
    BlockedProduct(shape, buffers).run();
}

} // namespace sluice::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::models {

HWY_EXPORT(cgemm);

void dispatchCgemm(const Cgemm& shape, Buffers& buffers) {
    if (shape.m > 0 && shape.n > 0)
        HWY_DYNAMIC_DISPATCH(cgemm)(shape, buffers);
}

} // namespace sluice::models
#endif
