#include "laplacian/laplacian.h"

namespace sluice::models {

Laplacian::Laplacian(Parameters& parameters)
    : height(parameters.integer("height", 20, 3)), width(parameters.integer("width", 20, 3)),
      inOffset(parameters.integer("in_offset", 0, 0, UINT32_MAX)),
      outOffset(parameters.integer("out_offset", 0, 0, UINT32_MAX)),
      lanes(parameters.integer("lanes", 1, 1, 256)) {
    parameters.require(width % lanes == 0, "lanes must divide the width");
}

Buffers Laplacian::buffers() const {
    return {{"in", Type::real(32), inOffset / 4 + height * width},
            {"out", Type::real(32), outOffset / 4 + (height - 2) * (width - 2)}};
}

std::vector<std::pair<std::string, int64_t>> Laplacian::scalars() const {
    return {{"in_offset", inOffset}, {"out_offset", outOffset}};
}

void Laplacian::runPlain(Buffers& buffers) const {
    const float* in = buffers[0].data<float>() + inOffset / 4;
    float* out = buffers[1].data<float>() + outOffset / 4;
    for (size_t y = 0; y + 2 < height; ++y)
        for (size_t x = 0; x + 2 < width; ++x) {
            const auto w = [&](size_t row, size_t column) {
                return in[(y + row) * width + x + column];
            };
            *out++ = w(0, 0) * 0 + 0 + w(0, 1) + w(0, 2) * 0 + w(1, 0) + w(1, 1) * -4 + w(1, 2) +
                     w(2, 0) * 0 + w(2, 1) + w(2, 2) * 0;
        }
}

std::unique_ptr<Kernel> makeLaplacian(Parameters& parameters) {
    return std::make_unique<Laplacian>(parameters);
}

} // namespace sluice::models
