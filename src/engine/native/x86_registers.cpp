#include "engine/native/x86_registers.h"

#include <algorithm>
#include <utility>

namespace sluice::engine::native {
namespace {

constexpr uint32_t bitOf(const x86::Gp& reg) {
    return 1U << reg.id();
}

constexpr uint32_t reservedGps = bitOf(x86::rax) | bitOf(x86::rcx) | bitOf(x86::rsp) |
                                 bitOf(slotBase) | bitOf(frameBase) | bitOf(cycleRegister);
constexpr uint32_t keptByCalls = bitOf(x86::r13) | bitOf(x86::r14) | bitOf(x86::r15);

unsigned bytesOfField(const Instruction& field) {
    return field.width <= 8 ? 1 : field.width <= 32 ? 4 : 8;
}

} // namespace

Registers::Registers(x86::Assembler& assembler, const Block& block, Runtime& runtime,
                     std::vector<uint32_t>& spare)
    : a_(assembler), block_(block), runtime_(runtime), spare_(spare), uses_(block),
      places_(block.code.size()), gp_{&Place::gp, 0xFFFF & ~reservedGps}, xmm_{&Place::xmm,
                                                                               0x7FFF} {
    for (Value value = 0; value < block.code.size(); ++value)
        if (const Instruction& i = block.code[value]; i.kind == Kind::Load) {
            places_[value] = {.home = Place::InSlot, .word = i.lower()};
            loads_.emplace_back(i.number, value);
        }
    std::ranges::sort(loads_);
}

std::optional<uint64_t> Registers::constantOf(Value value) const {
    const Instruction& i = block_.code[value];
    return i.kind == Kind::Constant ? std::optional(i.number) : std::nullopt;
}

void Registers::finish() {
    uses_.pass(now_, [&](Value value) { release(value); });
    if (uses_.next(now_) == Uses::never)
        release(now_);
    unpin();
}

void Registers::release(Value value) {
    Place& place = places_[value];
    for (Bank* bank : {&gp_, &xmm_})
        if (const int8_t reg = place.*bank->number; reg >= 0 && bank->holds[reg] == value)
            bank->used &= ~(1U << reg);
    if (place.home == Place::InFrame)
        spare_.push_back(place.word);
    place = {};
}

bool Registers::isRemade(Value value) const {
    return block_.code[value].kind == Kind::Constant || block_.code[value].kind == Kind::Field;
}

uint32_t Registers::allocate(Bank& bank) {
    const uint32_t candidates = bank.usable & ~bank.pinned;
    uint32_t reg = std::bit_width(candidates & ~bank.used) - 1;
    if ((candidates & ~bank.used) == 0) {
        uint64_t farthest = 0;
        for (uint32_t left = candidates; left; left &= left - 1) {
            const Value value = bank.holds[std::countr_zero(left)];
            const bool hasCopy = isRemade(value) || places_[value].home != Place::Nowhere;
            const uint64_t distance = uint64_t{uses_.next(value) - now_} * (hasCopy ? 3 : 1) + 1;
            if (distance > farthest) {
                farthest = distance;
                reg = std::countr_zero(left);
            }
        }
        evict(bank, reg, true);
    }
    return reg;
}

void Registers::assign(Bank& bank, uint32_t reg, Value value) {
    bank.used |= 1U << reg;
    bank.pinned |= 1U << reg;
    bank.holds[reg] = value;
    places_[value].*bank.number = static_cast<int8_t>(reg);
}

void Registers::evict(Bank& bank, uint32_t reg, bool keep) {
    const Value value = bank.holds[reg];
    Place& place = places_[value];
    if (keep && place.home == Place::Nowhere && !isRemade(value) && (place.gp < 0 || place.xmm < 0))
        saveInFrame(value);
    place.*bank.number = -1;
    bank.used &= ~(1U << reg);
}

void Registers::saveInFrame(Value value) {
    if (spare_.empty())
        spare_.push_back(runtime_.addWords(1));
    const uint32_t word = spare_.back();
    spare_.pop_back();
    if (const Place& place = places_[value]; place.gp >= 0 || place.xmm >= 0) {
        storeInto(frameAt(word), value);
    } else {
        loadInto(x86::rax, value);
        a_.mov(frameAt(word), x86::rax);
    }
    places_[value].home = Place::InFrame;
    places_[value].word = word;
}

/// Its copy in memory, if that can be read with this many bytes.
std::optional<x86::Mem> Registers::memoryOf(Value value, unsigned bytes) {
    const Instruction& i = block_.code[value];
    if (i.kind == Kind::Field && bytes <= bytesOfField(i))
        return x86::ptr(inGp(i.operands[0]), static_cast<int32_t>(i.number), bytes);
    const Place& place = places_[value];
    if (place.home == Place::Nowhere)
        return {};
    return x86::ptr(place.home == Place::InSlot ? slotBase : frameBase,
                    static_cast<int32_t>(8 * place.word), bytes);
}

void Registers::loadInto(const x86::Gp& to, Value value) {
    const Place& place = places_[value];
    const Instruction& i = block_.code[value];
    const unsigned bytes = i.kind == Kind::Field ? bytesOfField(i) : 8;
    if (place.gp >= 0)
        a_.mov(to, x86::gpq(place.gp));
    else if (i.kind == Kind::Constant)
        a_.mov(i.number >> 32 ? to : x86::Gp(to.r32()), asmjit::Imm(i.number));
    else if (place.xmm >= 0)
        a_.movq(to, x86::xmm(place.xmm));
    else if (bytes == 1)
        a_.movzx(to.r32(), memoryOf(value, bytes).value());
    else
        a_.mov(bytes == 8 ? to : x86::Gp(to.r32()), memoryOf(value, bytes).value());
}

x86::Gp Registers::inGp(Value value) {
    if (!isInGp(value)) {
        const uint32_t reg = allocate(gp_);
        gp_.pinned |= 1U << reg;
        loadInto(x86::gpq(reg), value);
        assign(gp_, reg, value);
    }
    gp_.pinned |= 1U << places_[value].gp;
    return x86::gpq(places_[value].gp);
}

x86::Xmm Registers::inXmm(Value value) {
    if (places_[value].xmm < 0) {
        const uint32_t reg = allocate(xmm_);
        if (const auto memory = isInGp(value) ? std::nullopt : memoryOf(value, 8))
            a_.movq(x86::xmm(reg), *memory);
        else
            a_.movq(x86::xmm(reg), inGp(value));
        assign(xmm_, reg, value);
    }
    xmm_.pinned |= 1U << places_[value].xmm;
    return x86::xmm(places_[value].xmm);
}

asmjit::Operand Registers::inGpOrMemory(Value value, bool narrow) {
    if (!isInGp(value))
        if (const auto memory = memoryOf(value, narrow ? 4 : 8))
            return *memory;
    const x86::Gp reg = inGp(value);
    return narrow ? x86::Gp(reg.r32()) : reg;
}

asmjit::Operand Registers::anywhere(Value value, bool narrow) {
    const auto constant = constantOf(value);
    if (constant && (narrow || signedValue(*constant, 32) == static_cast<int64_t>(*constant)))
        return asmjit::Imm(signedValue(*constant, 32));
    return inGpOrMemory(value, narrow);
}

asmjit::Operand Registers::inXmmOrMemory(Value value, bool narrow) {
    if (places_[value].xmm < 0 && uses_.last(value) == now_)
        if (const auto memory = memoryOf(value, narrow ? 4 : 8))
            return *memory;
    return inXmm(value);
}

void Registers::storeInto(const x86::Mem& to, Value value) {
    const Place& place = places_[value];
    if (const auto constant = constantOf(value); constant && *constant <= INT32_MAX)
        a_.mov(to, asmjit::Imm(*constant));
    else if (place.gp >= 0)
        a_.mov(to, x86::gpq(place.gp));
    else if (place.xmm >= 0)
        a_.movq(to, x86::xmm(place.xmm));
    else
        a_.mov(to, inGp(value));
}

void Registers::test(Value value) {
    if (const auto memory = isInGp(value) ? std::nullopt : memoryOf(value, 1)) {
        a_.cmp(*memory, 0);
    } else {
        const x86::Gp reg = inGp(value).r32();
        a_.test(reg, reg);
    }
}

x86::Gp Registers::result() {
    const uint32_t reg = allocate(gp_);
    assign(gp_, reg, now_);
    return x86::gpq(reg);
}

x86::Gp Registers::resultOver(Value operand) {
    if (!diesInGp(operand))
        return result();
    assign(gp_, places_[operand].gp, now_);
    return x86::gpq(places_[operand].gp);
}

x86::Gp Registers::resultFrom(Value operand) {
    if (isInGp(operand))
        inGp(operand);
    const x86::Gp reg = resultOver(operand);
    if (places_[operand].gp != static_cast<int>(reg.id()))
        loadInto(reg, operand);
    return reg;
}

x86::Xmm Registers::resultInXmmFrom(Value operand) {
    const x86::Xmm from = inXmm(operand);
    const x86::Xmm reg = diesInXmm(operand) ? from : x86::xmm(allocate(xmm_));
    assign(xmm_, reg.id(), now_);
    if (reg != from)
        a_.movaps(reg, from);
    return reg;
}

void Registers::leaveSlot(uint64_t slot) {
    for (auto load = std::ranges::lower_bound(loads_, std::pair(slot, Value{0}));
         load != loads_.end() && load->first == slot; ++load) {
        Place& old = places_[load->second];
        if (old.home != Place::InSlot)
            continue;
        if (old.gp < 0 && old.xmm < 0)
            inGp(load->second);
        old.home = Place::Nowhere;
    }
}

void Registers::store(uint64_t slot, Value value) {
    leaveSlot(slot);
    storeInto(slotAt(slot), value);
    if (Place& place = places_[value]; place.home == Place::Nowhere) {
        place.home = Place::InSlot;
        place.word = static_cast<uint32_t>(slot);
    }
}

void Registers::vacate(const x86::Gp& reg) {
    if (gp_.used & bitOf(reg))
        evict(gp_, reg.id(), uses_.last(gp_.holds[reg.id()]) > now_);
    gp_.pinned |= bitOf(reg);
}

void Registers::vacateForCall() {
    for (uint32_t left = xmm_.used; left; left &= left - 1)
        evict(xmm_, std::countr_zero(left), uses_.last(xmm_.holds[std::countr_zero(left)]) > now_);
    for (uint32_t left = gp_.used & ~keptByCalls; left; left &= left - 1)
        vacate(x86::gpq(std::countr_zero(left)));
    unpin();
}

void Registers::leaveSlots() {
    if (std::exchange(slotsLeft_, true))
        return;
    for (Value value = 0; value < places_.size(); ++value)
        if (places_[value].home == Place::InSlot && uses_.last(value) > now_)
            saveInFrame(value);
}

} // namespace sluice::engine::native
