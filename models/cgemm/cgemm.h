#pragma once

#include "kernel.h"

namespace sluice::models {

/// `C = alpha * A * B + beta * C` on column-major complex f32, summed in tiles as the
/// original GPU kernel does. A NaN or an infinity in the old C is read as 0.
struct Cgemm final : Kernel {
    explicit Cgemm(Parameters& parameters);

    Buffers buffers() const override;
    void runPlain(Buffers& buffers) const override;
    void runVector(Buffers& buffers) const override;
    std::string circuit(const Buffers& buffers) const override;

    size_t tilesIn(size_t count) const { return (count + tile - 1) / tile; }
    /// A tile of zeros stands for none.
    size_t tilesOfGroup() const { return std::max<size_t>(1, tilesIn(k)); }
    size_t itemsOfLane() const { return tile * tile / lanes; }

    /// Offsets and leading dimensions count complex elements.
    struct Matrix {
        size_t offset, leading;
        /// The word of an element's real part.
        size_t at(size_t row, size_t column) const { return 2 * (offset + row + column * leading); }
    };

    size_t m, n, k;
    Matrix a, b, c;
    std::array<uint32_t, 2> alpha, beta;
    bool flushes;  ///< a subnormal operand or result becomes a zero of its sign
    size_t tile;   ///< its side, which decides the order of the sums
    size_t lanes;  ///< of the circuit
    bool hasPorts; ///< in place of arrays
};

} // namespace sluice::models
