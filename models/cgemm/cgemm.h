#pragma once

#include "kernel.h"

namespace sluice::models {

/// `C = alpha * A * B + beta * C` on column-major complex f32, summed in tiles of 16 as the
/// original GPU kernel does. A NaN or an infinity in the old C is read as 0.
struct Cgemm final : Kernel {
    explicit Cgemm(Parameters& parameters);

    Buffers buffers() const override;
    void runPlain(Buffers& buffers) const override;
    void runVector(Buffers& buffers) const override;
    std::string circuit(const Buffers& buffers) const override;

    static constexpr size_t tile = 16;
    static size_t tilesIn(size_t count) { return (count + tile - 1) / tile; }

    /// Offsets and leading dimensions count complex elements.
    struct Matrix {
        size_t offset, leading;
        /// The word of an element's real part.
        size_t at(size_t row, size_t column) const { return 2 * (offset + row + column * leading); }
    };

    size_t m, n, k;
    Matrix a, b, c;
    std::array<uint32_t, 2> alpha, beta;
    bool flushes; ///< a subnormal operand or result becomes a zero of its sign
    size_t lanes; ///< of the circuit
};

} // namespace sluice::models
