#pragma once

#include "engine/native/assembly.h"

namespace sluice::engine::native::x64 {

namespace x86 = asmjit::x86;
using Xmm = decltype(x86::xmm(0));

// These are never allocated, and neither are rax, rcx and xmm15, which any instruction may use.
constexpr x86::Gp slotBase = x86::rbx;
constexpr x86::Gp frameBase = x86::rbp;
constexpr x86::Gp cycleRegister = x86::r12;

inline x86::Mem memoryAt(Address address) {
    return x86::ptr(x86::gpq(address.base), address.offset, address.bytes);
}

inline x86::Mem slotAt(uint64_t first, const x86::Gp& distance) {
    return x86::qword_ptr(slotBase, distance, 3, static_cast<int32_t>(8 * first));
}

inline x86::Mem frameAt(uint32_t word) {
    return x86::qword_ptr(frameBase, static_cast<int32_t>(8 * word));
}

/// The allocator's values as operands, which on this processor may also be in memory.
class Operands {
public:
    Operands(x86::Assembler& assembler, Allocator& allocator) : a_(assembler), r_(allocator) {}

    x86::Gp inGp(Value value) { return x86::gpq(r_.inGeneral(value)); }
    Xmm inXmm(Value value) { return x86::xmm(r_.inFloat(value)); }

    /// A register or memory, of 32 bits or of 64.
    asmjit::Operand inGpOrMemory(Value value, bool narrow) {
        if (const auto memory =
                r_.isInGeneral(value) ? std::nullopt : r_.memoryOf(value, narrow ? 4 : 8))
            return memoryAt(*memory);
        return narrow ? x86::Gp(inGp(value).r32()) : inGp(value);
    }
    /// The same, or an immediate.
    asmjit::Operand anywhere(Value value, bool narrow) {
        const auto constant = r_.constantOf(value);
        if (constant && (narrow || signedValue(*constant, 32) == static_cast<int64_t>(*constant)))
            return asmjit::Imm(signedValue(*constant, 32));
        return inGpOrMemory(value, narrow);
    }
    asmjit::Operand inXmmOrMemory(Value value, bool narrow) {
        if (const auto memory = r_.isInFloat(value) || !r_.dies(value)
                                    ? std::nullopt
                                    : r_.memoryOf(value, narrow ? 4 : 8))
            return memoryAt(*memory);
        return inXmm(value);
    }

    void storeInto(const x86::Mem& to, Value value) {
        if (const auto constant = r_.constantOf(value); constant && *constant <= INT32_MAX)
            a_.mov(to, asmjit::Imm(*constant));
        else
            a_.mov(to, inGp(value));
    }
    /// Sets the flags by comparing a value with 0.
    void test(Value value) {
        if (const auto memory = r_.isInGeneral(value) ? std::nullopt : r_.memoryOf(value, 1))
            a_.cmp(memoryAt(*memory), 0);
        else
            a_.test(inGp(value).r32(), inGp(value).r32());
    }

private:
    x86::Assembler& a_;
    Allocator& r_;
};

} // namespace sluice::engine::native::x64
