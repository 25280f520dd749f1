#include "dispatch.h"
#include "laplacian/laplacian.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplacian/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE void convolveAt(Tag tag, const float* in, size_t width, float* out) {
    const auto w = [&](size_t row, size_t column)
                       HWY_ATTR { return LoadU(tag, in + row * width + column); };
    const auto zero = Zero(tag);
    auto sum = Add(Add(Mul(w(0, 0), zero), zero), w(0, 1));
    sum = Add(Add(sum, Mul(w(0, 2), zero)), w(1, 0));
    sum = Add(Add(sum, Mul(w(1, 1), Set(tag, -4))), w(1, 2));
    sum = Add(Add(sum, Mul(w(2, 0), zero)), w(2, 1));
    StoreU(Add(sum, Mul(w(2, 2), zero)), tag, out);
}

void laplacian(const Laplacian& shape, const float* in, float* out) {
    const hn::ScalableTag<float> tag;
    const size_t width = shape.width;
    for (size_t y = 0; y + 2 < shape.height; ++y, in += width, out += width - 2) {
        size_t x = 0;
        for (; x + Lanes(tag) + 2 <= width; x += Lanes(tag))
            convolveAt(tag, in + x, width, out + x);
        for (; x + 2 < width; ++x)
            convolveAt(hn::CappedTag<float, 1>(), in + x, width, out + x);
    }
}

} // namespace sluice::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::models {

void Laplacian::runVector(Buffers& buffers) const {
    const float* in = buffers[0].data<float>() + inOffset / 4;
    SLUICE_BEST_VERSION(laplacian)(*this, in, buffers[1].data<float>() + outOffset / 4);
}

} // namespace sluice::models
#endif
