#pragma once

#include "dialects/dialect.h"
#include "dialects/functions.h"

namespace sluice::dialects::circt {

/// CIRCT's handshake dialect from 2022 on, and as it was until November 2021. They share one
/// syntax, and differ in what they allow and in their defaults.
const Dialect& today();
const Dialect& legacy();

/// Whether the text is from before November 2021.
bool isLegacy(const Functions& functions);

// The tables of ops, each from the file of its name.
std::span<const OpDefinition> flowOps();
std::span<const OpDefinition> memoryOps();
/// `arith` and `math` ops, and their older spellings in the standard dialect.
const OpDefinition* findArithmetic(std::string_view name);

} // namespace sluice::dialects::circt
