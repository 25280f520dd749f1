#include "engine/native/x86_operators.h"

namespace sluice::engine::native::x64 {
namespace {

using asmjit::Imm;
namespace Inst = x86::Inst;
using x86::CondCode;
using x86::rax;
using x86::rcx;
using x86::rdx;

/// An instruction of 32 bits clears the upper half, so up to that width it is the shorter way.
x86::Gp sized(const x86::Gp& reg, unsigned width) {
    return width <= 32 ? x86::Gp(reg.r32()) : reg;
}

CondCode conditionOf(Kind comparison) {
    switch (comparison) {
    case Kind::Eq: return CondCode::kE;
    case Kind::Ne: return CondCode::kNE;
    case Kind::LtU: return CondCode::kB;
    case Kind::LeU: return CondCode::kBE;
    case Kind::LtS: return CondCode::kL;
    default: return CondCode::kLE;
    }
}

} // namespace

void OperatorWriter::cut(const x86::Gp& reg, unsigned width) {
    if (width < 32) {
        a_.and_(reg.r32(), Imm(maskOf(width)));
    } else if (width > 32 && width < 64) {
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

CondCode OperatorWriter::condition(Value value) {
    if (flagsOf_ == value)
        return flagsSay_;
    flagsOf_ = value;
    if (r_.uses().isFolded(value) && setsFlags(block_.code[value]))
        return flagsSay_ = compare(block_.code[value]);
    o_.test(value);
    return flagsSay_ = CondCode::kNE;
}

CondCode OperatorWriter::compare(const Instruction& i) {
    auto [a, b, c] = i.operands;
    const bool narrow = i.width <= 32;
    if (isReal(i.op())) { // the other way round, since what is unordered counts as below
        const Xmm right = o_.inXmm(b);
        a_.emit(narrow ? Inst::kIdUcomiss : Inst::kIdUcomisd, right, o_.inXmmOrMemory(a, narrow));
        return i.kind == Kind::FLt ? CondCode::kA : CondCode::kAE;
    }
    const CondCode condition = conditionOf(i.kind);
    if ((i.kind == Kind::LtS || i.kind == Kind::LeS) && i.width != 32 && i.width != 64) {
        for (const auto& [reg, value] : {std::pair(rax, a), std::pair(rcx, b)}) {
            r_.loadInto(reg.id(), value);
            a_.shl(reg, 64 - i.width);
        }
        a_.cmp(rax, rcx);
        return condition;
    }
    const bool swapped = r_.constantOf(a).has_value();
    if (swapped)
        std::swap(a, b);
    const asmjit::Operand right = o_.anywhere(b, narrow);
    a_.emit(Inst::kIdCmp, right.is_mem() ? sized(o_.inGp(a), i.width) : o_.inGpOrMemory(a, narrow),
            right);
    return swapped ? x86::reverse_cond(condition) : condition;
}

void OperatorWriter::arithmetic(asmjit::InstId id, const Instruction& i) {
    auto [a, b, c] = i.operands;
    if (commutes(i.op()) && !r_.constantOf(b) && !r_.diesInGeneral(a) &&
        (r_.diesInGeneral(b) || !r_.isInGeneral(a)))
        std::swap(a, b);
    const asmjit::Operand other = o_.anywhere(b, i.width <= 32);
    const x86::Gp result = x86::gpq(r_.resultFrom(a));
    a_.emit(id, sized(result, i.width), other);
    if (i.kind == Kind::Add || i.kind == Kind::Sub || i.kind == Kind::Mul)
        cut(result, i.width);
}

/// `lea` adds into a third register, and can shift one operand too.
void OperatorWriter::add(const Instruction& i) {
    auto [a, b, c] = i.operands;
    uint32_t scale = 0;
    const bool scaled = r_.uses().isFolded(a) && block_.code[a].kind == Kind::Shl;
    if (scaled) {
        scale = static_cast<uint32_t>(r_.constantOf(block_.code[a].operands[1]).value());
        a = block_.code[a].operands[0];
    } else if (!r_.isInGeneral(a) || r_.diesInGeneral(a) || r_.diesInGeneral(b) ||
               !(r_.isInGeneral(b) || r_.constantOf(b))) {
        return arithmetic(Inst::kIdAdd, i);
    }
    const x86::Gp left = o_.inGp(a);
    const asmjit::Operand right = scaled ? o_.inGp(b) : o_.anywhere(b, i.width <= 32);
    const x86::Gp result = x86::gpq(r_.resultOver(r_.diesInGeneral(a) ? a : b));
    a_.lea(sized(result, i.width), right.is_imm()
                                       ? x86::ptr(left, right.as<Imm>().value_as<int32_t>())
                                       : x86::ptr(x86::gpq(right.id()), left, scale));
    cut(result, i.width);
}

void OperatorWriter::multiply(const Instruction& i) {
    const auto [a, b, c] = i.operands;
    const asmjit::Operand factor = o_.anywhere(b, i.width <= 32);
    if (!factor.is_imm())
        return arithmetic(Inst::kIdImul, i);
    const asmjit::Operand left = o_.inGpOrMemory(a, i.width <= 32);
    const x86::Gp result = x86::gpq(r_.resultOver(a));
    a_.emit(Inst::kIdImul, sized(result, i.width), left, factor);
    cut(result, i.width);
}

void OperatorWriter::maximum(const Instruction& i) {
    auto [a, b, c] = i.operands;
    if (!r_.diesInGeneral(a) && (r_.diesInGeneral(b) || !r_.isInGeneral(b)))
        std::swap(a, b);
    const asmjit::Operand other = o_.inGpOrMemory(b, false);
    const x86::Gp result = x86::gpq(r_.resultFrom(a));
    a_.emit(Inst::kIdCmp, result, other);
    a_.emit(Inst::kIdCmovb, result, other);
}

void OperatorWriter::multiplyHigh(const Instruction& i) {
    r_.loadInto(rax.id(), i.operands[0]);
    r_.loadInto(rcx.id(), i.operands[1]);
    r_.vacate(rdx.id());
    a_.mul(rcx);
    a_.mov(x86::gpq(r_.result()), rdx);
}

void OperatorWriter::divide(const Instruction& i, bool isSigned, bool remainder) {
    const asmjit::Label done = a_.new_label();
    const asmjit::Label ordinary = a_.new_label();
    r_.loadInto(rax.id(), i.operands[0]);
    r_.loadInto(rcx.id(), i.operands[1]);
    r_.vacate(rdx.id());
    if (isSigned) {
        extendSign(rax, i.width);
        extendSign(rcx, i.width);
    }
    // The processor traps on a divisor of 0, and on -1 for the least number. For both, the quotient
    // is the product, and the remainder 0.
    a_.lea(rdx, x86::ptr(rcx, isSigned ? 1 : 0));
    a_.cmp(rdx, isSigned ? 1 : 0);
    a_.short_().ja(ordinary);
    a_.imul(rax, rcx);
    a_.xor_(x86::edx, x86::edx);
    a_.short_().jmp(done);

    a_.bind(ordinary);
    if (isSigned) {
        a_.cqo();
        a_.idiv(rcx);
    } else {
        a_.xor_(x86::edx, x86::edx);
        a_.div(sized(rcx, i.width));
    }
    a_.bind(done);
    const x86::Gp result = x86::gpq(r_.result());
    a_.mov(sized(result, i.width), sized(remainder ? rdx : rax, i.width));
    if (isSigned)
        cut(result, i.width);
}

void OperatorWriter::shift(asmjit::InstId id, const Instruction& i) {
    const auto [a, b, c] = i.operands;
    const bool keepsSign = id == Inst::kIdSar;
    const auto distance = r_.constantOf(b);
    const bool known = distance && *distance < i.width;
    if (!known)
        r_.loadInto(rcx.id(), b);
    const x86::Gp whole = x86::gpq(r_.resultFrom(a));
    const x86::Gp result = sized(whole, i.width);
    if (keepsSign && i.width != 32)
        extendSign(whole, i.width);
    if (known) {
        a_.emit(id, result, Imm(*distance));
    } else { // the processor would take the distance modulo its own width
        a_.mov(x86::eax, keepsSign ? 63 : 0);
        a_.cmp(rcx, i.width);
        a_.cmovae(keepsSign ? x86::Gp(rcx) : whole, rax);
        a_.emit(id, result, x86::cl);
    }
    if (id != Inst::kIdShr)
        cut(whole, i.width);
}

void OperatorWriter::select(const Instruction& i) {
    auto [chooser, moved, kept] = i.operands;
    CondCode moves = condition(chooser);
    r_.unpin();
    if (!r_.diesInGeneral(kept) && (r_.diesInGeneral(moved) || r_.constantOf(moved))) {
        std::swap(moved, kept);
        moves = x86::negate_cond(moves);
    }
    const asmjit::Operand other = o_.inGpOrMemory(moved, false);
    a_.emit(Inst::cmovcc_from_cond(moves), x86::gpq(r_.resultFrom(kept)), other);
}

void OperatorWriter::real(asmjit::InstId single, asmjit::InstId dual, Value value) {
    const Instruction& i = block_.code[value];
    auto [a, b, c] = i.operands;
    const bool narrow = i.width == 32;
    if ((i.kind == Kind::FAdd || i.kind == Kind::FMul) && !r_.diesInFloat(a) && r_.diesInFloat(b))
        std::swap(a, b);
    const asmjit::Operand other = o_.inXmmOrMemory(b, narrow);
    const Xmm first = o_.inXmm(a);
    const Xmm result = x86::xmm(r_.floatResultOver(a));
    if (result != first)
        a_.movaps(result, first);
    a_.emit(narrow ? single : dual, result, other);
    if (!r_.uses().showsBits(value))
        return; // any NaN is then as good as the one pattern
    const asmjit::Label nan = a_.new_label();
    const asmjit::Label number = a_.new_label();
    a_.emit(narrow ? Inst::kIdUcomiss : Inst::kIdUcomisd, result, result);
    a_.jp(nan);
    a_.bind(number);
    assembly_.rareCases.emplace_back([=, &rare = a_] {
        rare.bind(nan);
        rare.mov(rax, Imm(narrow ? quietNan32 : quietNan64));
        rare.movq(result, rax);
        rare.jmp(number);
    });
}

void OperatorWriter::equalReals(const Instruction& i) {
    const Xmm right = o_.inXmm(i.operands[1]);
    a_.movaps(x86::xmm15, o_.inXmm(i.operands[0]));
    a_.emit(i.width == 32 ? Inst::kIdCmpss : Inst::kIdCmpsd, x86::xmm15, right, Imm(0));
    const x86::Gp result = x86::gpq(r_.result()).r32();
    a_.movd(result, x86::xmm15);
    a_.and_(result, 1);
}

void OperatorWriter::write(Value value) {
    const Instruction& i = block_.code[value];
    switch (i.kind) {
    case Kind::Select: return select(i);
    case Kind::And: arithmetic(Inst::kIdAnd, i); break;
    case Kind::Or: arithmetic(Inst::kIdOr, i); break;
    case Kind::Xor: arithmetic(Inst::kIdXor, i); break;
    case Kind::Sub: arithmetic(Inst::kIdSub, i); break;
    case Kind::Add: add(i); break;
    case Kind::Mul: multiply(i); break;
    case Kind::MaxU: maximum(i); break;
    case Kind::MulHigh: multiplyHigh(i); break;
    case Kind::DivU: divide(i, false, false); break;
    case Kind::RemU: divide(i, false, true); break;
    case Kind::DivS: divide(i, true, false); break;
    case Kind::RemS: divide(i, true, true); break;
    case Kind::Shl: shift(Inst::kIdShl, i); break;
    case Kind::ShrU: shift(Inst::kIdShr, i); break;
    case Kind::ShrS: shift(Inst::kIdSar, i); break;
    case Kind::SignExtend: extendSign(x86::gpq(r_.resultFrom(i.operands[0])), i.width); break;
    case Kind::FAdd: real(Inst::kIdAddss, Inst::kIdAddsd, value); break;
    case Kind::FSub: real(Inst::kIdSubss, Inst::kIdSubsd, value); break;
    case Kind::FMul: real(Inst::kIdMulss, Inst::kIdMulsd, value); break;
    case Kind::FDiv: real(Inst::kIdDivss, Inst::kIdDivsd, value); break;
    case Kind::FEq: equalReals(i); break;
    default: {
        for (const Value operand : block_.operands(i))
            if (r_.isInGeneral(operand))
                o_.inGp(operand);
        const x86::Gp result = x86::gpq(r_.result());
        a_.xor_(result.r32(), result.r32());
        flagsSay_ = compare(i);
        flagsOf_ = value;
        a_.set(flagsSay_, result.r8());
        return;
    }
    }
    forgetFlags();
}

} // namespace sluice::engine::native::x64
