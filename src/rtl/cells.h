// What Yosys's combinational cells compute.
#pragma once

#include "logic/expressions.h"
#include "rtl/module.h"

namespace sluice::rtl {

/// Gives the word on some nets.
using WordOn = std::function<logic::Word(std::span<const uint32_t>)>;

/// Whether each bit of its output comes from that bit of its operands, so that any slice can be
/// built alone.
bool isSliceable(const Cell& cell);

/// So many bits of its output from `first` on. Unless it is sliceable, that must be all. Throws
/// `ToolFailure` for a cell that is not modelled.
logic::Word computeCell(const Cell& cell, size_t first, unsigned width, const WordOn& wordOn);

[[noreturn]] void refuseCell(const Cell& cell, std::string_view what);

/// Some of the bits. Throws `ToolFailure` if there are too few.
std::span<const uint32_t> sliceOf(const Bits& bits, size_t first, size_t count);

} // namespace sluice::rtl
