#include "mul_maximum/mul_maximum.h"

namespace sluice::models {

MulMaximum::MulMaximum(Parameters& parameters)
    : rows(parameters.integer("rows", 4)), columns(parameters.integer("columns", 6)),
      depth(parameters.integer("depth", 3)), lanes(parameters.integer("lanes", 1, 1, 256)) {
    parameters.require(depth == 0 || rows * columns <= INT32_MAX / depth,
                       "rows * columns * depth < 2^31");
}

Buffers MulMaximum::buffers() const {
    const Type f32 = Type::real(32);
    return {{"a", f32, rows * columns},
            {"b", f32, depth},
            {"c", f32, depth},
            {"d", f32, depth},
            {"out", f32, rows * columns * depth}};
}

void MulMaximum::runPlain(Buffers& buffers) const {
    const float* a = buffers[0].data<float>();
    const float* b = buffers[1].data<float>();
    const float* c = buffers[2].data<float>();
    const float* d = buffers[3].data<float>();
    auto* out = buffers[4].data<float>();
    for (size_t ij = 0; ij < rows * columns; ++ij)
        for (size_t k = 0; k < depth; ++k) {
            const float p = a[ij] * b[k];
            out[ij * depth + k] = (p > c[k] ? p : c[k]) + d[k];
        }
}

std::unique_ptr<Kernel> makeMulMaximum(Parameters& parameters) {
    return std::make_unique<MulMaximum>(parameters);
}

} // namespace sluice::models
