#pragma once

#include <optional>

#include <asmjit/x86.h>

#include "engine/native/runtime.h"
#include "engine/native/x86_uses.h"

namespace sluice::engine::native {

namespace x86 = asmjit::x86;

// These are never allocated, and neither are rax, rcx and xmm15, which any instruction may use.
constexpr x86::Gp slotBase = x86::rbx;
constexpr x86::Gp frameBase = x86::rbp;
constexpr x86::Gp cycleRegister = x86::r12;

inline x86::Mem slotAt(uint64_t slot) {
    return x86::qword_ptr(slotBase, static_cast<int32_t>(8 * slot));
}

inline x86::Mem slotAt(uint64_t first, const x86::Gp& distance) {
    return x86::qword_ptr(slotBase, distance, 3, static_cast<int32_t>(8 * first));
}

inline x86::Mem frameAt(uint32_t word) {
    return x86::qword_ptr(frameBase, static_cast<int32_t>(8 * word));
}

/// Allocates the registers of one block, in one pass, while its code is written.
///
/// When none is free, the value that is needed last gives way. One that has a copy in memory, such
/// as a slot that was loaded or stored, need not be saved for that. Only moves are written here, so
/// the flags survive. A register that has been handed out stays as it is until `finish`.
class Registers {
public:
    /// `spare` has words of the frame that are free. They are again when the block ends.
    Registers(x86::Assembler& assembler, const Block& block, Runtime& runtime,
              std::vector<uint32_t>& spare);

    const Uses& uses() const { return uses_; }
    std::optional<uint64_t> constantOf(Value value) const;

    void start(Value instruction) { now_ = instruction; }
    /// Frees what the instruction was the last to need.
    void finish();
    /// Lets the registers that were handed out be taken again within one instruction.
    void unpin() { gp_.pinned = xmm_.pinned = 0; }

    // The operands.
    x86::Gp inGp(Value value);
    x86::Xmm inXmm(Value value);
    /// A register or memory, of 32 bits or of 64.
    asmjit::Operand inGpOrMemory(Value value, bool narrow);
    /// The same, or an immediate.
    asmjit::Operand anywhere(Value value, bool narrow);
    asmjit::Operand inXmmOrMemory(Value value, bool narrow);
    void loadInto(const x86::Gp& to, Value value);
    void storeInto(const x86::Mem& to, Value value);
    /// Sets the flags by comparing a value with 0.
    void test(Value value);
    bool isInGp(Value value) const { return places_[value].gp >= 0; }
    /// Whether it is in a register that is free after this instruction.
    bool diesInGp(Value value) const { return isInGp(value) && uses_.last(value) == now_; }
    bool diesInXmm(Value value) const {
        return places_[value].xmm >= 0 && uses_.last(value) == now_;
    }

    // The result.
    x86::Gp result();
    /// That of an operand if it is free then, or else a new one.
    x86::Gp resultOver(Value operand);
    /// The same, with the operand's value in it.
    x86::Gp resultFrom(Value operand);
    x86::Xmm resultInXmmFrom(Value operand);

    void store(uint64_t slot, Value value);
    /// Frees a register, once the instruction has read all its operands.
    void vacate(const x86::Gp& reg);
    /// The same, for all that a call may change.
    void vacateForCall();
    /// Call these before something else may change a slot, or any.
    void leaveSlot(uint64_t slot);
    void leaveSlots();

private:
    struct Place {
        int8_t gp = -1;
        int8_t xmm = -1;
        enum : uint8_t { Nowhere, InSlot, InFrame } home = Nowhere;
        uint32_t word = 0;
    };
    struct Bank {
        int8_t Place::*number;
        uint32_t usable;
        uint32_t used = 0;
        uint32_t pinned = 0;
        std::array<Value, 16> holds = {};
    };

    uint32_t allocate(Bank& bank);
    void assign(Bank& bank, uint32_t reg, Value value);
    void evict(Bank& bank, uint32_t reg, bool keep);
    void saveInFrame(Value value);
    void release(Value value);
    bool isRemade(Value value) const;
    std::optional<x86::Mem> memoryOf(Value value, unsigned bytes);

    x86::Assembler& a_;
    const Block& block_;
    Runtime& runtime_;
    std::vector<uint32_t>& spare_;
    Uses uses_;
    std::vector<Place> places_;
    std::vector<std::pair<uint64_t, Value>> loads_; ///< by slot
    Bank gp_;
    Bank xmm_;
    Value now_ = 0;
    bool slotsLeft_ = false;
};

} // namespace sluice::engine::native
