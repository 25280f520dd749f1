#include "engine/native/x86_operators.h"

namespace sluice::engine::x64 {

using asmjit::Imm;
namespace Inst = x86::Inst;
using x86::rax;
using x86::rcx;
using x86::rdx;

std::optional<x86::Gp> OperatorWriter::registerOf(Slot slot) const {
    const Slot number = slot - map_.firstScratch;
    return slot < map_.firstConstant && number < std::size(scratchRegisters)
               ? std::optional(scratchRegisters[number])
               : std::nullopt;
}

std::optional<uint64_t> OperatorWriter::constantOf(Slot slot) const {
    return slot >= map_.firstConstant ? std::optional(state_.slots[slot]) : std::nullopt;
}

void OperatorWriter::load(const x86::Gp& reg, Slot slot) {
    if (const auto home = registerOf(slot))
        a_.mov(reg, *home);
    else if (const auto value = constantOf(slot))
        a_.mov(*value >> 32 ? reg : x86::Gp(reg.r32()), Imm(*value));
    else
        a_.mov(reg, memoryOf(slot));
}

void OperatorWriter::store(Slot slot, const x86::Gp& reg) {
    if (const auto home = registerOf(slot); !home)
        a_.mov(memoryOf(slot), reg);
    else if (*home != reg)
        a_.mov(*home, reg);
}

x86::Gp OperatorWriter::inRegister(Slot slot, const x86::Gp& spare) {
    if (const auto home = registerOf(slot))
        return *home;
    load(spare, slot);
    return spare;
}

asmjit::Operand OperatorWriter::operand(Slot slot, bool narrow) {
    if (const auto value = constantOf(slot); value && (narrow || *value <= INT32_MAX))
        return Imm(static_cast<int32_t>(*value));
    if (!registerOf(slot) && !constantOf(slot))
        return narrow ? x86::dword_ptr(slotBase, static_cast<int32_t>(8 * slot)) : memoryOf(slot);
    const x86::Gp reg = inRegister(slot, rcx);
    return narrow ? x86::Gp(reg.r32()) : reg;
}

void OperatorWriter::move(Slot to, Slot from) {
    if (const auto value = constantOf(from); value && *value <= INT32_MAX && !registerOf(to))
        a_.mov(memoryOf(to), Imm(*value));
    else
        store(to, inRegister(from, rax));
}

void OperatorWriter::test(Slot slot) {
    if (const auto home = registerOf(slot))
        a_.test(*home, *home);
    else
        a_.cmp(memoryOf(slot), 0);
}

void OperatorWriter::cut(const x86::Gp& reg, unsigned width) {
    if (width < 32) {
        a_.and_(reg.r32(), Imm(maskOf(width)));
    } else if (width == 32) {
        a_.mov(reg.r32(), reg.r32());
    } else if (width < 64) {
        a_.shl(reg, 64 - width);
        a_.shr(reg, 64 - width);
    }
}

void OperatorWriter::extendSign(const x86::Gp& reg, unsigned width) {
    if (width == 32) {
        a_.movsxd(reg, reg.r32());
    } else if (width < 64) {
        a_.shl(reg, 64 - width);
        a_.sar(reg, 64 - width);
    }
}

void OperatorWriter::arithmetic(asmjit::InstId id, const Instruction& i, const x86::Gp& result,
                                bool wraps) {
    const bool narrow = i.width <= 32;
    const x86::Gp reg = narrow ? x86::Gp(result.r32()) : result;
    load(result, i.a);
    const asmjit::Operand b = operand(i.b, narrow);
    if (id == Inst::kIdImul && b.isImm())
        a_.emit(id, reg, reg, b);
    else
        a_.emit(id, reg, b);
    if (wraps && i.width != 32)
        cut(result, i.width);
}

void OperatorWriter::divide(const Instruction& i, bool isSigned, bool remainder) {
    const asmjit::Label done = a_.newLabel();
    const asmjit::Label ordinary = a_.newLabel();
    load(rax, i.a);
    load(rcx, i.b);
    if (isSigned) {
        extendSign(rax, i.width);
        extendSign(rcx, i.width);
    }
    // The processor traps on a divisor of 0, and on -1 for the least number. For both, the quotient
    // is the product, and the remainder 0.
    a_.lea(rdx, x86::ptr(rcx, isSigned ? 1 : 0));
    a_.cmp(rdx, isSigned ? 1 : 0);
    a_.short_().ja(ordinary);
    if (remainder)
        a_.xor_(x86::eax, x86::eax);
    else
        a_.imul(rax, rcx);
    a_.short_().jmp(done);

    a_.bind(ordinary);
    if (isSigned) {
        a_.cqo();
        a_.idiv(rcx);
    } else {
        a_.xor_(x86::edx, x86::edx);
        a_.div(i.width <= 32 ? x86::Gp(x86::ecx) : x86::Gp(rcx));
    }
    if (remainder)
        a_.mov(rax, rdx);
    a_.bind(done);
    if (isSigned)
        cut(rax, i.width);
}

void OperatorWriter::shift(asmjit::InstId id, const Instruction& i, const x86::Gp& result) {
    const bool keepsSign = id == Inst::kIdSar;
    load(result, i.a);
    if (keepsSign)
        extendSign(result, i.width);
    if (const auto distance = constantOf(i.b); distance && *distance < i.width) {
        a_.emit(id, result, Imm(*distance));
    } else { // the processor would take the distance modulo 64
        load(rcx, i.b);
        a_.mov(x86::edx, keepsSign ? 63 : 0);
        a_.cmp(rcx, i.width);
        a_.cmovae(keepsSign ? x86::Gp(rcx) : result, rdx);
        a_.emit(id, result, x86::cl);
    }
    if (id != Inst::kIdShr)
        cut(result, i.width);
}

void OperatorWriter::compare(x86::CondCode condition, const Instruction& i, bool isSigned) {
    a_.xor_(x86::eax, x86::eax);
    if (isSigned && i.width != 32 && i.width != 64) {
        load(rdx, i.a);
        load(rcx, i.b);
        extendSign(rdx, i.width);
        extendSign(rcx, i.width);
        a_.cmp(rdx, rcx);
    } else {
        const x86::Gp left = inRegister(i.a, rdx);
        a_.emit(Inst::kIdCmp, i.width <= 32 ? x86::Gp(left.r32()) : left,
                operand(i.b, i.width <= 32));
    }
    a_.set(condition, x86::al);
}

void OperatorWriter::loadReals(const Instruction& i) {
    for (const auto& [reg, slot] : {std::pair(x86::xmm0, i.a), std::pair(x86::xmm1, i.b)}) {
        if (const auto home = registerOf(slot))
            a_.movq(reg, *home);
        else
            a_.movq(reg, memoryOf(slot));
    }
}

void OperatorWriter::real(asmjit::InstId single, asmjit::InstId dual, const Instruction& i) {
    const bool narrow = i.width == 32;
    const asmjit::Label number = a_.newLabel();
    loadReals(i);
    a_.emit(narrow ? single : dual, x86::xmm0, x86::xmm1);
    a_.movq(rax, x86::xmm0);
    a_.emit(narrow ? Inst::kIdUcomiss : Inst::kIdUcomisd, x86::xmm0, x86::xmm0);
    a_.short_().jnp(number);
    a_.mov(rax, Imm(narrow ? quietNan32 : quietNan64));
    a_.bind(number);
}

void OperatorWriter::compareReals(unsigned predicate, const Instruction& i) {
    loadReals(i);
    a_.emit(i.width == 32 ? Inst::kIdCmpss : Inst::kIdCmpsd, x86::xmm0, x86::xmm1, Imm(predicate));
    a_.movd(x86::eax, x86::xmm0);
    a_.and_(x86::eax, 1);
}

void OperatorWriter::write(const Instruction& i) {
    using Condition = x86::CondCode;
    // A scratch value is written once, so the register of the result is none of the operands'.
    const x86::Gp own = registerOf(i.to).value_or(rax);
    x86::Gp result = rax;
    switch (i.code) {
    case Code::And: arithmetic(Inst::kIdAnd, i, result = own, false); break;
    case Code::Or: arithmetic(Inst::kIdOr, i, result = own, false); break;
    case Code::Xor: arithmetic(Inst::kIdXor, i, result = own, false); break;
    case Code::Add: arithmetic(Inst::kIdAdd, i, result = own, true); break;
    case Code::Sub: arithmetic(Inst::kIdSub, i, result = own, true); break;
    case Code::Mul: arithmetic(Inst::kIdImul, i, result = own, true); break;
    case Code::DivU: divide(i, false, false); break;
    case Code::RemU: divide(i, false, true); break;
    case Code::DivS: divide(i, true, false); break;
    case Code::RemS: divide(i, true, true); break;
    case Code::Shl: shift(Inst::kIdShl, i, result = own); break;
    case Code::ShrU: shift(Inst::kIdShr, i, result = own); break;
    case Code::ShrS: shift(Inst::kIdSar, i, result = own); break;
    case Code::Eq: compare(Condition::kE, i, false); break;
    case Code::Ne: compare(Condition::kNE, i, false); break;
    case Code::LtU: compare(Condition::kB, i, false); break;
    case Code::LeU: compare(Condition::kBE, i, false); break;
    case Code::LtS: compare(Condition::kL, i, true); break;
    case Code::LeS: compare(Condition::kLE, i, true); break;
    case Code::FAdd: real(Inst::kIdAddss, Inst::kIdAddsd, i); break;
    case Code::FSub: real(Inst::kIdSubss, Inst::kIdSubsd, i); break;
    case Code::FMul: real(Inst::kIdMulss, Inst::kIdMulsd, i); break;
    case Code::FDiv: real(Inst::kIdDivss, Inst::kIdDivsd, i); break;
    case Code::FEq: compareReals(0, i); break;
    case Code::FLt: compareReals(1, i); break;
    case Code::FLe: compareReals(2, i); break;
    case Code::SignExtend:
        load(result = own, i.a);
        extendSign(result, i.width);
        break;
    case Code::Select: {
        load(result = own, i.c);
        const x86::Gp other = inRegister(i.b, rcx);
        test(i.a);
        a_.cmovne(result, other);
        break;
    }
    default: throw std::logic_error("an operator has no native code");
    }
    store(i.to, result);
}

} // namespace sluice::engine::x64
