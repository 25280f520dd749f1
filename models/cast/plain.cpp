#include <algorithm>
#include <cmath>

#include "cast/cast.h"

namespace sluice::models {

Cast::Cast(Parameters& parameters)
    : elements(parameters.integer("elements", 4096)),
      panelRows(parameters.integer("panel_rows", 0)),
      rowStride(parameters.integer("row_stride", 0)),
      matrixRows(parameters.integer("matrix_rows", 0, 0, UINT16_MAX)),
      validRows(parameters.integer("valid_rows", static_cast<int64_t>(matrixRows), 0, UINT16_MAX)),
      // Six bits of the negated scale count, as a signed exponent.
      scale(32 -
            static_cast<int>((32 - parameters.integer("scale", 0, INT32_MIN, UINT32_MAX)) & 63)) {
    const size_t extent =
        parameters.integer("source_extent", static_cast<int64_t>(rowStride ? rowStride : elements));
    const bool padded = parameters.choice("entry", {"Cast2To1", "Cast2To1Padded"}) != "Cast2To1";
    if (parameters.choice("format", {"1.4.3", "1.5.2"}) == "1.5.2") {
        mantissaBits = 2;
        bias = 16;
    }
    saturates = parameters.choice("overflow", {"saturate", "nan"}) == "saturate";
    workers = parameters.integer("workers", 6, 1, 64);
    lanes = parameters.integer("lanes", 1, 1, 8);
    parameters.require(8 % lanes == 0, "lanes must divide a block of 8");

    parameters.require(!padded || (panelRows > 0 && rowStride > 0),
                       "Cast2To1Padded needs panel_rows > 0 and row_stride > 0");
    if (panelRows == 0)
        return;
    parameters.require(elements % (32 * panelRows) == 0,
                       "elements must be a multiple of 32 * panel_rows");
    if (rowStride == 0) {
        parameters.require(extent == elements || extent + 16 * panelRows == elements,
                           "a packed source_extent must be elements or elements - 16 * panel_rows");
        layout = Layout::Packed;
        validColumns = extent / panelRows;
        return;
    }
    parameters.require(rowStride % 4 == 0 && extent % 4 == 0,
                       "row_stride and source_extent must be multiples of 4");
    parameters.require(extent <= rowStride, "source_extent <= row_stride");
    parameters.require(!padded || (matrixRows > 0 && panelRows % matrixRows == 0),
                       "Cast2To1Padded needs matrix_rows > 0, and panel_rows a multiple of it");
    if (!padded && matrixRows != panelRows)
        matrixRows = validRows = panelRows;
    parameters.require(validRows <= matrixRows, "valid_rows <= matrix_rows");
    layout = Layout::RowMajor;
    validColumns = std::min(extent, columns());
}

Buffers Cast::buffers() const {
    size_t read = layout == Layout::Linear ? elements : validColumns * panelRows;
    if (layout == Layout::RowMajor)
        read = validRows && validColumns
                   ? (panelRows - matrixRows + validRows - 1) * rowStride + validColumns
                   : 0;
    return {{"src", Type::integer(16), read}, {"dst", Type::integer(8), elements}};
}

uint8_t Cast::quantize(uint16_t half) const {
    constexpr uint8_t nan = 0x80;
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    if (exponent == 31)
        return nan;
    const double v =
        std::ldexp(exponent ? 1024 + fraction : fraction, std::max(exponent, 1) - 25 - scale);
    if (v == 0)
        return 0;
    const int e = std::max(std::ilogb(v), 1 - bias);
    const int n = static_cast<int>(std::nearbyint(std::ldexp(v, mantissaBits - e)));
    const int code = ((e + bias - 1) << mantissaBits) + n;
    if (code > 127 && !saturates)
        return nan;
    return code == 0 ? 0 : std::min(code, 127) | (half >> 15 << 7);
}

void Cast::runPlain(Buffers& buffers) const {
    const uint16_t* src = buffers[0].data<uint16_t>();
    auto* dst = buffers[1].data<uint8_t>();
    if (layout == Layout::Linear)
        for (size_t i = 0; i < elements; ++i)
            dst[i] = quantize(src[i]);
    for (size_t r = 0; r < panelRows; ++r)
        for (size_t c = 0; c < columns(); ++c) {
            const auto from = sourceOf(r, c);
            dst[c / 32 * 32 * panelRows + r * 32 + c % 32] = from ? quantize(src[*from]) : 0;
        }
}

std::unique_ptr<Kernel> makeCast(Parameters& parameters) {
    return std::make_unique<Cast>(parameters);
}

} // namespace sluice::models
