#pragma once

#include "dialects/op_site.h"
#include "units/dynamatic.h"

namespace sluice::dialects::dynamatic {

const Dialect& dialect();

/// Whether the text has a type or an op that only Dynamatic has.
bool recognises(ir::Span part);

// The tables of ops, each from the file of its name.
std::span<const OpDefinition> flowOps();
std::span<const OpDefinition> bufferOps();
std::span<const OpDefinition> memoryOps();
std::span<const OpDefinition> speculationOps();
const OpDefinition* findArithmetic(std::string_view name);

void screenOp(const OpSite& site);
/// What `--buffer-all` does.
void placeBuffers(Circuit& function);

units::dynamatic::Hdl hdlOf(const OpSite& site);
/// Refuses the op under `--hdl verilog`.
void needVhdl(const OpSite& site, std::string_view what);

/// An entry of the op's `hw.parameters`.
std::optional<ir::AttributeValue> hardwareParameter(const OpSite& site, std::string_view name);

/// The attribute by which a parser says that the op has an older spelling. Its value is unused.
constexpr std::string_view olderForm = "older form";
void markOlder(ir::Parser& parser, ir::Operation& op);

} // namespace sluice::dialects::dynamatic
