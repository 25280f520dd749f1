#include "vector_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplacian/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Computes one vector in each of `Rows` rows. Each row that it loads serves up to three of them.
template <size_t Rows, class Tag>
HWY_INLINE void convolveAt(Tag tag, const float* in, size_t width, float* out) {
    const auto zero = Zero(tag);
    auto oneRow = zero, twoRows = zero; // the sums of the windows that have had so many rows
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows + 2; ++row, in += width) {
        const auto left = LoadU(tag, in), middle = LoadU(tag, in + 1), right = LoadU(tag, in + 2);
        const auto addEdge = [&](auto sum) HWY_ATTR {
            return Add(Add(Add(sum, Mul(left, zero)), middle), Mul(right, zero));
        };
        if (row >= 2)
            StoreU(addEdge(twoRows), tag, out + (row - 2) * (width - 2));
        twoRows = Add(Add(Add(oneRow, left), Mul(middle, Set(tag, -4))), right);
        oneRow = addEdge(zero);
    }
}

template <size_t Rows>
void convolveRows(const float* in, size_t width, float* out) {
    const hn::ScalableTag<float> tag;
    size_t x = 0;
    for (; x + Lanes(tag) + 2 <= width; x += Lanes(tag))
        convolveAt<Rows>(tag, in + x, width, out + x);
    for (; x + 2 < width; ++x)
        convolveAt<Rows>(hn::CappedTag<float, 1>(), in + x, width, out + x);
}

void laplacian(const Laplacian& shape, const float* in, float* out) {
    constexpr size_t band = 4;
    const size_t width = shape.width;
    size_t y = 0;
    for (; y + band + 2 <= shape.height; y += band)
        convolveRows<band>(in + y * width, width, out + y * (width - 2));
    for (; y + 2 < shape.height; ++y)
        convolveRows<1>(in + y * width, width, out + y * (width - 2));
}

} // namespace sluice::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::models {

HWY_EXPORT(laplacian);

void dispatchLaplacian(const Laplacian& shape, Buffers& buffers) {
    const float* in = buffers[0].data<float>() + shape.inOffset / 4;
    HWY_DYNAMIC_DISPATCH(laplacian)(shape, in, buffers[1].data<float>() + shape.outOffset / 4);
}

} // namespace sluice::models
#endif
