#pragma once

// The table of arithmetic ops knows single integers, f32 and f64. This extends it to the rest.

#include "units/arithmetic.h"

namespace sluice::units {

using Compute = std::function<Word(const Operands&)>;

/// One result of an op, on operands of any type. It also gives the op's warnings, with the first.
Word evaluate(const Operation& operation, const Operands& operands, size_t result,
              const Compute& compute);

/// The f32 that equals an f16 or a bf16.
Word widened(Word value, const Type& type);
/// The nearest f16 or bf16 to an f32, as `nearestReal` has it.
Word narrowed(Word single, const Type& type);

} // namespace sluice::units
