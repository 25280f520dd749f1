#include "engine/native/arm_operators.h"

namespace sluice::engine::native::arm64 {
namespace {

/// An immediate of a sum, and the offset of an address in its own size, are below this.
constexpr uint64_t small = 4096;

a64::Vec realIn(Reg reg, unsigned width) {
    return width == 32 ? a64::Vec(a64::s(reg)) : a64::d(reg);
}

/// For floats, none of these holds of what is unordered.
CondCode conditionFor(Kind comparison) {
    switch (comparison) {
    case Kind::Ne: return CondCode::kNE;
    case Kind::LtU: return CondCode::kLO;
    case Kind::LeU:
    case Kind::FLe: return CondCode::kLS;
    case Kind::LtS: return CondCode::kLT;
    case Kind::LeS: return CondCode::kLE;
    case Kind::FLt: return CondCode::kMI;
    default: return CondCode::kEQ;
    }
}

} // namespace

a64::Mem Assembler::at(Address address) {
    const auto [base, offset, bytes] = address;
    if ((offset >= -256 && offset < 256) ||
        (offset > 0 && offset % bytes == 0 && offset / bytes < small))
        return a64::ptr(a64::x(base), offset);
    mov(extra, int64_t{offset});
    return a64::ptr(a64::x(base), extra);
}

void Assembler::branchIf(CondCode condition, const asmjit::Label& label) {
    if (!isLarge) {
        b(condition, label);
        return;
    }
    const asmjit::Label behind = new_label();
    b(asmjit::arm::negate_cond(condition), behind);
    b(label);
    bind(behind);
}

void Assembler::addNumber(const a64::Gp& to, const a64::Gp& from, uint64_t number) {
    if (number >= small)
        mov(extra, number);
    number < small ? add(to, from, number) : add(to, from, extra);
}

void Assembler::compareWith(const a64::Gp& reg, uint64_t number) {
    if (number >= small)
        mov(extra, number);
    number < small ? cmp(reg, number) : cmp(reg, extra);
}

a64::Gp OperatorWriter::signedIn(Value value, unsigned width, const a64::Gp& scratch) {
    const a64::Gp reg = in(value);
    if (width == 64)
        return reg;
    a_.sbfx(scratch, reg, 0, width);
    return scratch;
}

/// It may be that of an operand, so those must be in their registers, and be read by the
/// instruction that first writes it.
a64::Gp OperatorWriter::resultOf(const Instruction& i) {
    return a64::x(r_.resultOver(i.operands[r_.diesInGeneral(i.operands[0]) ? 0 : i.count - 1]));
}

void OperatorWriter::cut(const a64::Gp& reg, unsigned width) {
    if (width < 64)
        a_.ubfx(reg, reg, 0, width);
}

void OperatorWriter::compare(Value a, Value b) {
    const a64::Gp left = in(a);
    const auto number = r_.constantOf(b);
    number ? a_.compareWith(left, *number) : void(a_.cmp(left, in(b)));
    forgetFlags();
}

CondCode OperatorWriter::compare(const Instruction& i) {
    const auto [a, b, c] = i.operands;
    if (isReal(i.op())) {
        const a64::Vec left = realIn(r_.inFloat(a), i.width);
        a_.fcmp(left, realIn(r_.inFloat(b), i.width));
    } else if (i.kind == Kind::LtS || i.kind == Kind::LeS) {
        const a64::Gp left = signedIn(a, i.width, first);
        a_.cmp(left, signedIn(b, i.width, second));
    } else {
        compare(a, b);
    }
    return conditionFor(i.kind);
}

CondCode OperatorWriter::condition(Value value) {
    if (flagsOf_ == value)
        return flagsSay_;
    flagsSay_ = CondCode::kNE;
    if (r_.uses().isFolded(value) && setsFlags(block_.code[value]))
        flagsSay_ = compare(block_.code[value]);
    else
        a_.cmp(in(value), 0);
    flagsOf_ = value;
    return flagsSay_;
}

void OperatorWriter::arithmetic(asmjit::InstId id, const Instruction& i) {
    const a64::Gp left = in(i.operands[0]);
    const a64::Gp right = in(i.operands[1]);
    const a64::Gp result = resultOf(i);
    if (i.width == 32) // that clears the upper half
        a_.emit(id, a64::w(result.id()), a64::w(left.id()), a64::w(right.id()));
    else
        a_.emit(id, result, left, right);
    if (i.width != 32 && !isBitwise(i.op()))
        cut(result, i.width);
}

void OperatorWriter::add(const Instruction& i) {
    const auto [a, b, c] = i.operands;
    const Instruction& shifted = block_.code[a];
    if (r_.uses().isFolded(a) && shifted.kind == Kind::Shl) {
        const a64::Gp left = in(shifted.operands[0]);
        const a64::Gp right = in(b);
        const a64::Gp result = a64::x(r_.resultOver(b));
        a_.add(result, right, left, a64::lsl(r_.constantOf(shifted.operands[1]).value()));
        cut(result, i.width);
    } else if (const auto number = r_.constantOf(b); number && *number < small) {
        const a64::Gp left = in(a);
        const a64::Gp result = a64::x(r_.resultOver(a));
        a_.add(result, left, *number);
        cut(result, i.width);
    } else {
        arithmetic(a64::Inst::kIdAdd, i);
    }
}

/// The processor's quotient is what the operators want, for every divisor. Its remainder by 0 is
/// not.
void OperatorWriter::divide(const Instruction& i, bool isSigned, bool remainder) {
    const a64::Gp left = signedIn(i.operands[0], isSigned ? i.width : 64, first);
    const a64::Gp right = signedIn(i.operands[1], isSigned ? i.width : 64, second);
    const a64::Gp result = resultOf(i);
    a_.emit(isSigned ? a64::Inst::kIdSdiv : a64::Inst::kIdUdiv, remainder ? extra : result, left,
            right);
    if (remainder) {
        a_.cmp(right, 0);
        a_.msub(result, extra, right, left);
        a_.csel(result, result, a64::xzr, CondCode::kNE);
        forgetFlags();
    }
    if (isSigned)
        cut(result, i.width);
}

void OperatorWriter::shift(asmjit::InstId id, const Instruction& i) {
    const auto [a, b, c] = i.operands;
    const bool keepsSign = id == a64::Inst::kIdAsr;
    const a64::Gp left = signedIn(a, keepsSign ? i.width : 64, first);
    if (const auto distance = r_.constantOf(b); distance && *distance > 0 && *distance < i.width) {
        const a64::Gp result = a64::x(r_.resultOver(a));
        a_.emit(id, result, left, asmjit::Imm(*distance));
        return cut(result, id == a64::Inst::kIdLsr ? 64 : i.width);
    }
    // The processor would take the distance modulo its own width.
    const a64::Gp right = in(b);
    const a64::Gp result = resultOf(i);
    a_.cmp(right, i.width);
    forgetFlags();
    if (keepsSign)
        a_.csinv(second, right, a64::xzr, CondCode::kLO);
    else
        a_.csel(first, left, a64::xzr, CondCode::kLO);
    a_.emit(id, result, keepsSign ? left : first, keepsSign ? second : right);
    cut(result, id == a64::Inst::kIdLsr ? 64 : i.width);
}

void OperatorWriter::select(CondCode holds, Value ifTrue, Value ifFalse) {
    const a64::Gp left = in(ifTrue);
    const a64::Gp right = in(ifFalse);
    a_.csel(a64::x(r_.resultOver(r_.diesInGeneral(ifTrue) ? ifTrue : ifFalse)), left, right, holds);
}

void OperatorWriter::real(asmjit::InstId id, Value value) {
    const Instruction& i = block_.code[value];
    const a64::Vec left = realIn(r_.inFloat(i.operands[0]), i.width);
    const a64::Vec right = realIn(r_.inFloat(i.operands[1]), i.width);
    const a64::Vec result = realIn(r_.floatResultOver(i.operands[0]), i.width);
    a_.emit(id, result, left, right);
    if (!r_.uses().showsBits(value))
        return; // any NaN is then as good as the one pattern
    const asmjit::Label nan = a_.new_label();
    const asmjit::Label number = a_.new_label();
    a_.fcmp(result, result);
    forgetFlags();
    a_.branchIf(CondCode::kVS, nan);
    a_.bind(number);
    assembly_.rareCases.emplace_back([=, &rare = a_] {
        rare.bind(nan);
        rare.mov(extra, i.width == 32 ? quietNan32 : quietNan64);
        rare.fmov(a64::d(result.id()), extra);
        rare.b(number);
    });
}

void OperatorWriter::write(Value value) {
    const Instruction& i = block_.code[value];
    const auto [a, b, c] = i.operands;
    switch (i.kind) {
    case Kind::And: return arithmetic(a64::Inst::kIdAnd, i);
    case Kind::Or: return arithmetic(a64::Inst::kIdOrr, i);
    case Kind::Xor: return arithmetic(a64::Inst::kIdEor, i);
    case Kind::Add: return add(i);
    case Kind::Sub: return arithmetic(a64::Inst::kIdSub, i);
    case Kind::Mul: return arithmetic(a64::Inst::kIdMul, i);
    case Kind::MulHigh: return arithmetic(a64::Inst::kIdUmulh, i);
    case Kind::DivU: return divide(i, false, false);
    case Kind::RemU: return divide(i, false, true);
    case Kind::DivS: return divide(i, true, false);
    case Kind::RemS: return divide(i, true, true);
    case Kind::Shl: return shift(a64::Inst::kIdLsl, i);
    case Kind::ShrU: return shift(a64::Inst::kIdLsr, i);
    case Kind::ShrS: return shift(a64::Inst::kIdAsr, i);
    case Kind::MaxU: compare(a, b); return select(CondCode::kHI, a, b);
    case Kind::Select: return select(condition(a), b, c);
    case Kind::SignExtend: {
        const a64::Gp extended = signedIn(a, i.width, first);
        a_.mov(resultOf(i), extended);
        return;
    }
    case Kind::FAdd: return real(a64::Inst::kIdFadd_v, value);
    case Kind::FSub: return real(a64::Inst::kIdFsub_v, value);
    case Kind::FMul: return real(a64::Inst::kIdFmul_v, value);
    case Kind::FDiv: return real(a64::Inst::kIdFdiv_v, value);
    default:
        flagsSay_ = compare(i);
        flagsOf_ = value;
        a_.cset(resultOf(i), flagsSay_);
    }
}

} // namespace sluice::engine::native::arm64
