#include "vector_kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mul_maximum/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::models::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One vector of `a` gives `depth` vectors of the output. Which lane of `a`, and which word of `b`,
/// `c` and `d`, each of their lanes needs is the same every time, so it is laid out beforehand.
void mulMaximum(const MulMaximum& shape, Buffers& buffers) {
    const hn::ScalableTag<float> tag;
    const size_t lanes = Lanes(tag);
    const size_t depth = shape.depth;
    const size_t block = lanes * depth;
    std::vector<int32_t> laneOfA(block);
    std::vector<float> tiled(3 * block);
    for (size_t i = 0; i < block; ++i) {
        laneOfA[i] = static_cast<int32_t>(i / depth);
        for (size_t which = 0; which < 3; ++which)
            tiled[which * block + i] = buffers[1 + which].data<float>()[i % depth];
    }

    const float* const b = tiled.data();
    const int32_t* const lanesOfA = laneOfA.data();
    const auto expand = [&](const float* from, float* to) HWY_ATTR {
        const auto a = LoadU(tag, from);
        for (size_t i = 0; i < block; i += lanes) {
            const auto p =
                Mul(TableLookupLanes(a, SetTableIndices(tag, lanesOfA + i)), LoadU(tag, b + i));
            const auto c = LoadU(tag, b + block + i);
            StoreU(Add(IfThenElse(Gt(p, c), p, c), LoadU(tag, b + 2 * block + i)), tag, to + i);
        }
    };
    const float* const a = buffers[0].data<float>();
    auto* const out = buffers[4].data<float>();
    const size_t count = shape.rows * shape.columns;
    size_t done = 0;
    for (; done + lanes <= count; done += lanes)
        expand(a + done, out + done * depth);

    std::vector<float> rest(lanes + block);
    std::copy(a + done, a + count, rest.data());
    expand(rest.data(), rest.data() + lanes);
    std::copy_n(rest.data() + lanes, (count - done) * depth, out + done * depth);
}

} // namespace sluice::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::models {

HWY_EXPORT(mulMaximum);

void dispatchMulMaximum(const MulMaximum& shape, Buffers& buffers) {
    HWY_DYNAMIC_DISPATCH(mulMaximum)(shape, buffers);
}

} // namespace sluice::models
#endif
