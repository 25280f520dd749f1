#pragma once

#include "engine/native/x86_operands.h"

namespace sluice::engine::native::x64 {

/// Writes the instructions of a block that only compute.
class OperatorWriter {
public:
    OperatorWriter(x86::Assembler& assembler, const Block& block, Allocator& allocator,
                   Assembly& assembly)
        : a_(assembler), block_(block), r_(allocator), o_(assembler, allocator),
          assembly_(assembly) {}

    void write(Value value);
    /// Sets the flags from a value that is 0 or 1, and gives what they say if it is 1.
    x86::CondCode condition(Value value);
    /// Call this when other code has changed the flags.
    void forgetFlags() { flagsOf_ = code::noValue; }

private:
    x86::CondCode compare(const Instruction& i);
    void cut(const x86::Gp& reg, unsigned width);
    void extendSign(const x86::Gp& reg, unsigned width);

    void arithmetic(asmjit::InstId id, const Instruction& i);
    void add(const Instruction& i);
    void multiply(const Instruction& i);
    void maximum(const Instruction& i);
    void multiplyHigh(const Instruction& i);
    void divide(const Instruction& i, bool isSigned, bool remainder);
    void shift(asmjit::InstId id, const Instruction& i);
    void select(const Instruction& i);
    void real(asmjit::InstId single, asmjit::InstId dual, Value value);
    void equalReals(const Instruction& i);

    x86::Assembler& a_;
    const Block& block_;
    Allocator& r_;
    Operands o_;
    Assembly& assembly_;
    Value flagsOf_ = code::noValue;
    x86::CondCode flagsSay_ = x86::CondCode::kNE;
};

} // namespace sluice::engine::native::x64
