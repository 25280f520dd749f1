#pragma once

#include "kernel.h"

namespace sluice::models {

/// The 3x3 Laplacian of a row-major image, without a border. The products with 0 are computed, so
/// an infinity in a corner of the window gives NaN.
struct Laplacian final : Kernel {
    explicit Laplacian(Parameters& parameters);

    Buffers buffers() const override;
    void runPlain(Buffers& buffers) const override;
    void runVector(Buffers& buffers) const override;
    std::string circuit(const Buffers& buffers) const override;
    std::vector<std::pair<std::string, int64_t>> scalars() const override;

    size_t height, width;
    size_t inOffset, outOffset; ///< in bytes; the two low bits are dropped
    size_t lanes;               ///< of the circuit
};

} // namespace sluice::models
