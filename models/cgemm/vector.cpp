#include "vector_kernels.h"

#include <algorithm>
#include <cfloat>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cgemm/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Computes blocks of one vector of rows by four columns, from copies of A and B in which a block's
/// operands lie in the order of their use, with real and imaginary parts apart.
template <bool flushes>
class BlockedProduct {
public:
    BlockedProduct(const Cgemm& shape, Buffers& buffers)
        : p_(shape), a_(buffers[0].data<float>()), b_(buffers[1].data<float>()),
          c_(buffers[2].data<float>()), depth_(Cgemm::tilesIn(shape.k) * Cgemm::tile) {}

    void run() {
        const size_t lanes = Lanes(Tag());
        // The copy of B stays in the second-level cache while all of A passes by.
        const size_t panel = width * std::max<size_t>(1, (size_t{1} << 15) / (width * depth_ + 1));
        const std::vector<float> rows =
            pack(p_.m, lanes, [&](size_t i, size_t l) { return a_ + p_.a.at(i, l); });
        const std::vector<float> columns =
            pack(p_.n, width, [&](size_t j, size_t l) { return b_ + p_.b.at(l, j); });
        for (size_t first = 0; first < p_.n; first += panel)
            for (size_t i = 0; i < p_.m; i += lanes)
                for (size_t j = first; j < std::min(p_.n, first + panel); j += width)
                    block(i, j, rows.data() + 2 * i * depth_, columns.data() + 2 * j * depth_);
    }

private:
    using Tag = hn::CappedTag<float, 16>;
    using V = hn::Vec<Tag>;
    static constexpr size_t width = 4;
    static constexpr size_t stride = 16;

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

    template <class Element>
    std::vector<float> pack(size_t count, size_t group, Element element) const {
        std::vector<float> packed((count + group - 1) / group * group * 2 * depth_);
        for (size_t first = 0; first < count; first += group)
            for (size_t l = 0; l < p_.k; ++l) {
                float* const to = packed.data() + 2 * (first * depth_ + l * group);
                for (size_t i = 0; i < std::min(group, count - first); ++i) {
                    to[i] = element(first + i, l)[0];
                    to[group + i] = element(first + i, l)[1];
                }
            }
        return packed;
    }

    static HWY_INLINE void accumulate(V& tr, V& ti, V ar, V ai, const float* b) {
        const V br = splat(b[0]);
        const V bi = splat(b[width]);
        tr = sub(add(tr, mul(ar, br)), mul(ai, bi));
        ti = add(add(ti, mul(ai, br)), mul(ar, bi));
    }

    static HWY_INLINE void addInto(float* sums, V tr, V ti) {
        StoreU(add(LoadU(Tag(), sums), tr), Tag(), sums);
        StoreU(add(LoadU(Tag(), sums + stride), ti), Tag(), sums + stride);
    }

    HWY_NOINLINE void block(size_t i, size_t j, const float* a, const float* b) const {
        const size_t lanes = Lanes(Tag());
        float sums[width][2 * stride] = {};
        for (size_t first = 0; first < depth_; first += Cgemm::tile) {
            // Adding to -0 changes nothing, so the first product of a tile needs no case of its
            // own.
            const V start = SignBit(Tag());
            V r0 = start, i0 = start, r1 = start, i1 = start, r2 = start, i2 = start, r3 = start,
              i3 = start;
            for (size_t l = 0; l < Cgemm::tile; ++l, a += 2 * lanes, b += 2 * width) {
                const V ar = load(a);
                const V ai = load(a + lanes);
                accumulate(r0, i0, ar, ai, b);
                accumulate(r1, i1, ar, ai, b + 1);
                accumulate(r2, i2, ar, ai, b + 2);
                accumulate(r3, i3, ar, ai, b + 3);
            }
            addInto(sums[0], r0, i0);
            addInto(sums[1], r1, i1);
            addInto(sums[2], r2, i2);
            addInto(sums[3], r3, i3);
        }
        for (size_t column = 0; column < std::min(width, p_.n - j); ++column)
            finish(sums[column], c_ + p_.c.at(i, j + column), std::min(lanes, p_.m - i));
    }

    void finish(const float* sums, float* c, size_t rows) const {
        float parts[2 * stride] = {};
        for (size_t word = 0; word < 2 * rows; ++word)
            parts[word % 2 * stride + word / 2] = std::abs(c[word]) <= FLT_MAX ? c[word] : 0;
        const V sr = load(sums), si = load(sums + stride), cr = load(parts),
                ci = load(parts + stride);
        const V alphaRe = splat(std::bit_cast<float>(p_.alpha[0])),
                alphaIm = splat(std::bit_cast<float>(p_.alpha[1]));
        const V betaRe = splat(std::bit_cast<float>(p_.beta[0])),
                betaIm = splat(std::bit_cast<float>(p_.beta[1]));
        StoreU(add(sub(mul(sr, alphaRe), mul(si, alphaIm)), sub(mul(cr, betaRe), mul(ci, betaIm))),
               Tag(), parts);
        StoreU(add(add(mul(si, alphaRe), mul(sr, alphaIm)), add(mul(cr, betaIm), mul(ci, betaRe))),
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
    if (shape.flushes)
        BlockedProduct<true>(shape, buffers).run();
    else
        BlockedProduct<false>(shape, buffers).run();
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
