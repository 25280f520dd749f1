#pragma once

#include "kernel.h"

namespace sluice::models {

/// `out[i][j][k] = (p > c[k] ? p : c[k]) + d[k]`, where `p = a[i][j] * b[k]`. The comparison is
/// ordered, so a NaN product selects `c[k]`, and so does a tie: this is not `fmax`.
struct MulMaximum final : Kernel {
    explicit MulMaximum(Parameters& parameters);

    Buffers buffers() const override;
    void runPlain(Buffers& buffers) const override;
    void runVector(Buffers& buffers) const override;
    std::string circuit(const Buffers& buffers) const override;

    size_t rows, columns, depth;
    size_t lanes; ///< of the circuit
};

} // namespace sluice::models
