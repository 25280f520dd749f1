#pragma once

#include <optional>

#include <asmjit/x86.h>

#include "engine/slot_map.h"

namespace sluice::engine::x64 {

namespace x86 = asmjit::x86;

/// Holds the address of `State::slots`.
constexpr x86::Gp slotBase = x86::rbx;
/// The first scratch values of a path live here. A call may change the first six.
constexpr x86::Gp scratchRegisters[] = {x86::rsi, x86::rdi, x86::r8,  x86::r9,
                                        x86::r10, x86::r11, x86::r14, x86::r15};

/// Writes the instructions that only compute. It uses rax, rcx, rdx, xmm0 and xmm1.
class OperatorWriter {
public:
    OperatorWriter(x86::Assembler& assembler, const SlotMap& map, const State& state)
        : a_(assembler), map_(map), state_(state) {}

    void write(const Instruction& instruction);
    void move(Slot to, Slot from);
    /// Sets the flags by comparing a slot with 0.
    void test(Slot slot);

    void load(const x86::Gp& reg, Slot slot);
    void store(Slot slot, const x86::Gp& reg);
    /// The register that has a slot's value, which is `spare` unless it lives in one.
    x86::Gp inRegister(Slot slot, const x86::Gp& spare);
    std::optional<x86::Gp> registerOf(Slot slot) const;
    Slot firstScratch() const { return map_.firstScratch; }
    static x86::Mem memoryOf(Slot slot) {
        return x86::qword_ptr(slotBase, static_cast<int32_t>(8 * slot));
    }

private:
    std::optional<uint64_t> constantOf(Slot slot) const;
    /// A slot as the second operand of an instruction of 64 bits, or of 32. It may use rcx.
    asmjit::Operand operand(Slot slot, bool narrow = false);
    void cut(const x86::Gp& reg, unsigned width);
    void extendSign(const x86::Gp& reg, unsigned width);

    void arithmetic(asmjit::InstId id, const Instruction& i, const x86::Gp& result, bool wraps);
    void divide(const Instruction& i, bool isSigned, bool remainder);
    void shift(asmjit::InstId id, const Instruction& i, const x86::Gp& result);
    void compare(x86::CondCode condition, const Instruction& i, bool isSigned);
    void loadReals(const Instruction& i);
    void real(asmjit::InstId single, asmjit::InstId dual, const Instruction& i);
    void compareReals(unsigned predicate, const Instruction& i);

    x86::Assembler& a_;
    const SlotMap& map_;
    const State& state_;
};

} // namespace sluice::engine::x64
