#pragma once

#include "kernel.h"

namespace sluice::models {

/// Converts f16 to 8-bit floats, and can regroup a matrix into panels of 32 columns as it does so.
/// The formats have one zero, one NaN (0x80) and no infinity.
struct Cast final : Kernel {
    explicit Cast(Parameters& parameters);

    Buffers buffers() const override;
    void runPlain(Buffers& buffers) const override;
    void runVector(Buffers& buffers) const override;
    std::string circuit(const Buffers& buffers) const override;

    uint8_t quantize(uint16_t half) const;
    size_t columns() const { return elements / panelRows; }
    /// Where row `r`, column `c` comes from, unless it is padding.
    std::optional<size_t> sourceOf(size_t r, size_t c) const {
        if (c >= validColumns)
            return {};
        if (layout == Layout::Packed)
            return c / 16 * 16 * panelRows + r * 16 + c % 16;
        return r % matrixRows < validRows ? std::optional(r * rowStride + c) : std::nullopt;
    }

    enum class Layout { Linear, Packed, RowMajor };
    Layout layout = Layout::Linear;
    size_t elements, panelRows, rowStride, matrixRows, validRows;
    size_t validColumns = 0;
    int scale; ///< a code stands for its value times 2 to this
    int mantissaBits = 3, bias = 8;
    bool saturates = true;
    size_t workers = 0; ///< of the circuit
    size_t lanes = 0;   ///< of each of those
};

} // namespace sluice::models
