#pragma once

#include "dialects/dialect.h"
#include "dialects/functions.h"
#include "units/circt.h"

namespace sluice::dialects::circt {

/// CIRCT's handshake dialect from 2022 on, and as it was until November 2021. They share one
/// syntax, and differ in what they allow and in their defaults.
const Dialect& today();
const Dialect& legacy();

/// Whether the text is from before November 2021.
bool isLegacy(const Functions& functions);

units::circt::Lowered loweringOf(const OpSite& site);

/// Warnings of different ops for which CIRCT's lowering builds one module.
std::vector<Diagnostic> findSharedModules(const Functions& functions);

// The tables of ops, each from the file of its name.
std::span<const OpDefinition> flowOps();
std::span<const OpDefinition> memoryOps();
/// `arith` and `math` ops, and their older spellings in the standard dialect.
const OpDefinition* findArithmetic(std::string_view name);
/// `comb` and `hw` ops.
const OpDefinition* findHardwareOp(std::string_view name);
const OpDefinition* findAggregateOp(std::string_view name);
/// `!hw.struct`, which is a tuple with names, or `!hw.array`, which is a vector.
std::optional<Type> parseHardwareType(ir::Parser& parser);

} // namespace sluice::dialects::circt
