#include "engine/native/allocator.h"

#include <algorithm>
#include <utility>

#include "engine/native/handover.h"

namespace sluice::engine::native {
namespace {

unsigned bytesOfField(const Instruction& field) {
    return field.width <= 8 ? 1 : field.width <= 32 ? 4 : 8;
}

std::vector<Value> withoutGaps(std::vector<Value> values) {
    std::erase(values, code::noValue);
    return values;
}

} // namespace

Allocator::Allocator(const Setting& setting, const Block& block, std::span<const uint32_t> gets,
                     std::span<const uint32_t> hands)
    : convention_(setting.convention), moves_(setting.moves), runtime_(setting.runtime),
      spare_(setting.spare), block_(block), hands_(hands), handed_(valuesFor(block, hands)),
      uses_(block, withoutGaps(handed_)), places_(block.code.size()),
      general_{&Place::general, convention_.general}, floats_{&Place::floats, convention_.floats} {
    for (Value value = 0; value < block.code.size(); ++value)
        if (const Instruction& i = block.code[value]; i.kind == Kind::Load) {
            places_[value] = {.home = Place::InSlot, .word = i.lower()};
            loads_.emplace_back(i.number, value);
        }
    std::ranges::sort(loads_);
    for (size_t n = 0; n < gets.size(); ++n)
        if (const Value load =
                std::ranges::lower_bound(loads_, std::pair<uint64_t, Value>(gets[n], 0))->second;
            !isInGeneral(load) && uses_.next(load) != Uses::never)
            assign(general_, convention_.handed[n], load);
    unpin();
}

std::optional<uint64_t> Allocator::constantOf(Value value) const {
    const Instruction& i = block_.code[value];
    return i.kind == Kind::Constant ? std::optional(i.number) : std::nullopt;
}

void Allocator::finish() {
    uses_.pass(now_, [&](Value value) { release(value); });
    if (uses_.next(now_) == Uses::never)
        release(now_);
    unpin();
}

void Allocator::handOn() {
    std::vector<std::pair<Reg, Reg>> moves; // to and from
    std::vector<size_t> loads;
    for (size_t n = 0; n < hands_.size(); ++n) {
        if (handed_[n] == code::noValue || !isInGeneral(handed_[n]))
            loads.push_back(n);
        else if (const Reg from = static_cast<uint8_t>(places_[handed_[n]].general);
                 from != convention_.handed[n])
            moves.emplace_back(convention_.handed[n], from);
    }
    while (!moves.empty()) {
        const auto isRead = [&](Reg reg) {
            return std::ranges::count(moves, reg, &std::pair<Reg, Reg>::second) > 0;
        };
        const auto next =
            std::ranges::find_if(moves, [&](const auto& move) { return !isRead(move.first); });
        if (next != moves.end()) {
            moves_.move(next->first, next->second);
            moves.erase(next);
        } else { // only rings are left
            moves_.move(convention_.scratch, std::exchange(moves[0].second, convention_.scratch));
        }
    }
    for (const size_t n : loads) {
        if (handed_[n] != code::noValue && isInFloat(handed_[n]))
            moves_.moveFromFloat(convention_.handed[n], places_[handed_[n]].floats);
        else
            moves_.load(convention_.handed[n], convention_.slotAt(hands_[n]));
    }
    for (const Value value : withoutGaps(handed_))
        release(value);
}

void Allocator::release(Value value) {
    Place& place = places_[value];
    for (Bank* bank : {&general_, &floats_})
        if (const int8_t reg = place.*bank->number; reg >= 0 && bank->holds[reg] == value)
            bank->used &= ~(1U << reg);
    if (place.home == Place::InFrame)
        spare_.push_back(place.word);
    place = {};
}

bool Allocator::isRemade(Value value) const {
    return block_.code[value].kind == Kind::Constant || block_.code[value].kind == Kind::Field;
}

Reg Allocator::allocate(Bank& bank) {
    const uint32_t candidates = bank.usable & ~bank.pinned;
    Reg reg = std::bit_width(candidates & ~bank.used) - 1;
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
        evict(bank, reg, uses_.next(bank.holds[reg]) < block_.code.size());
    }
    return reg;
}

void Allocator::assign(Bank& bank, Reg reg, Value value) {
    bank.used |= 1U << reg;
    bank.pinned |= 1U << reg;
    bank.holds[reg] = value;
    places_[value].*bank.number = static_cast<int8_t>(reg);
}

void Allocator::evict(Bank& bank, Reg reg, bool keep) {
    const Value value = bank.holds[reg];
    Place& place = places_[value];
    if (keep && place.home == Place::Nowhere && !isRemade(value) &&
        (place.general < 0 || place.floats < 0))
        saveInFrame(value);
    place.*bank.number = -1;
    bank.used &= ~(1U << reg);
}

void Allocator::saveInFrame(Value value) {
    if (spare_.empty())
        spare_.push_back(runtime_.addWords(1));
    const uint32_t word = spare_.back();
    spare_.pop_back();
    if (isInGeneral(value) || isInFloat(value)) {
        storeInto(convention_.frameAt(word), value);
    } else {
        loadInto(convention_.scratch, value);
        moves_.store(convention_.frameAt(word), convention_.scratch);
    }
    places_[value].home = Place::InFrame;
    places_[value].word = word;
}

std::optional<Address> Allocator::memoryOf(Value value, unsigned bytes) {
    const Instruction& i = block_.code[value];
    if (i.kind == Kind::Field && bytes <= bytesOfField(i))
        return Address{inGeneral(i.operands[0]), static_cast<int32_t>(i.number), bytes};
    const Place& place = places_[value];
    if (place.home == Place::Nowhere)
        return {};
    Address address = place.home == Place::InSlot ? convention_.slotAt(place.word)
                                                  : convention_.frameAt(place.word);
    address.bytes = bytes;
    return address;
}

void Allocator::loadInto(Reg to, Value value) {
    const Place& place = places_[value];
    const Instruction& i = block_.code[value];
    if (place.general >= 0)
        moves_.move(to, place.general);
    else if (i.kind == Kind::Constant)
        moves_.moveConstant(to, i.number);
    else if (place.floats >= 0)
        moves_.moveFromFloat(to, place.floats);
    else
        moves_.load(to, memoryOf(value, i.kind == Kind::Field ? bytesOfField(i) : 8).value());
}

Reg Allocator::inGeneral(Value value) {
    if (!isInGeneral(value)) {
        const Reg reg = allocate(general_);
        general_.pinned |= 1U << reg;
        loadInto(reg, value);
        assign(general_, reg, value);
    }
    general_.pinned |= 1U << places_[value].general;
    return places_[value].general;
}

Reg Allocator::inFloat(Value value) {
    if (!isInFloat(value)) {
        const Reg reg = allocate(floats_);
        if (const auto memory = isInGeneral(value) ? std::nullopt : memoryOf(value, 8))
            moves_.loadFloat(reg, *memory);
        else
            moves_.moveToFloat(reg, inGeneral(value));
        assign(floats_, reg, value);
    }
    floats_.pinned |= 1U << places_[value].floats;
    return places_[value].floats;
}

void Allocator::storeInto(Address to, Value value) {
    if (const auto constant = constantOf(value); constant && moves_.storeConstant(to, *constant))
        return;
    if (isInFloat(value) && !isInGeneral(value))
        moves_.storeFloat(to, places_[value].floats);
    else
        moves_.store(to, isInGeneral(value) ? places_[value].general : inGeneral(value));
}

void Allocator::storeAll(Address to, std::span<const Value> values) {
    for (const Value value : values) {
        storeInto(to, value);
        unpin();
        to.offset += 8;
    }
}

Reg Allocator::result() {
    const Reg reg = allocate(general_);
    assign(general_, reg, now_);
    return reg;
}

Reg Allocator::resultOver(Value operand) {
    if (!diesInGeneral(operand))
        return result();
    assign(general_, places_[operand].general, now_);
    return places_[operand].general;
}

Reg Allocator::resultFrom(Value operand) {
    if (isInGeneral(operand))
        inGeneral(operand);
    const Reg reg = resultOver(operand);
    if (places_[operand].general != static_cast<int>(reg))
        loadInto(reg, operand);
    return reg;
}

Reg Allocator::floatResultOver(Value operand) {
    const Reg reg = diesInFloat(operand) ? places_[operand].floats : allocate(floats_);
    assign(floats_, reg, now_);
    return reg;
}

void Allocator::leaveSlot(uint64_t slot) {
    for (auto load = std::ranges::lower_bound(loads_, std::pair(slot, Value{0}));
         load != loads_.end() && load->first == slot; ++load) {
        Place& old = places_[load->second];
        if (old.home != Place::InSlot)
            continue;
        if (old.general < 0 && old.floats < 0 && uses_.next(load->second) < block_.code.size())
            inGeneral(load->second);
        old.home = Place::Nowhere;
    }
}

void Allocator::store(uint64_t slot, Value value) {
    leaveSlot(slot);
    storeInto(convention_.slotAt(slot), value);
    if (Place& place = places_[value]; place.home == Place::Nowhere) {
        place.home = Place::InSlot;
        place.word = static_cast<uint32_t>(slot);
    }
}

void Allocator::vacate(Reg reg) {
    if (general_.used >> reg & 1)
        evict(general_, reg, isNeededLater(general_.holds[reg]));
    general_.pinned |= 1U << reg;
}

void Allocator::vacateForCall() {
    for (uint32_t left = floats_.used; left; left &= left - 1)
        evict(floats_, std::countr_zero(left),
              isNeededLater(floats_.holds[std::countr_zero(left)]));
    for (uint32_t left = general_.used & ~convention_.keptByCalls; left; left &= left - 1)
        vacate(std::countr_zero(left));
    unpin();
}

void Allocator::leaveSlots() {
    if (std::exchange(slotsLeft_, true))
        return;
    for (Value value = 0; value < places_.size(); ++value)
        if (places_[value].home == Place::InSlot && isNeededLater(value))
            saveInFrame(value);
}

} // namespace sluice::engine::native
