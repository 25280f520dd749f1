#include "engine/replay/control_states.h"

#include <algorithm>

#include "sluice/random.h"

namespace sluice::engine {

ControlStates::ControlStates(const logic::Netlist& netlist) : fields_(netlist.registers.size()) {
    for (uint32_t reg = 0; reg < fields_.size(); ++reg) {
        const logic::RegisterSpec& spec = netlist.registers[reg];
        if (spec.role != logic::Role::Control)
            continue;
        if (owners_.size() % 64 + spec.width > 64)
            owners_.resize((owners_.size() + 63) / 64 * 64);
        fields_[reg] = {static_cast<uint32_t>(owners_.size() / 64),
                        static_cast<uint8_t>(owners_.size() % 64), spec.width};
        owners_.insert(owners_.end(), spec.width, reg);
    }
    height_ = bitsToIndex((owners_.size() + 63) / 64);
    clear();
}

void ControlStates::clear() {
    entries_ = Limbs();
    table_ = InternTable();
    intern(0); // number 0 is then the tree of zeros, at every height
}

uint32_t ControlStates::intern(uint64_t entry) {
    const auto fresh = static_cast<uint32_t>(entries_.size());
    const uint32_t number = table_.intern(Random::scramble(entry), fresh,
                                          [&](uint32_t i) { return entries_[i] == entry; });
    if (number == fresh)
        entries_.push_back(entry);
    return number;
}

ControlStates::Root ControlStates::encode(LimbSpan registers) {
    std::vector<Change> changes;
    for (uint32_t reg = 0; reg < fields_.size(); ++reg)
        if (fields_[reg].width && registers[reg])
            changes.push_back({reg, registers[reg]});
    return apply(0, height_, changes);
}

ControlStates::Root ControlStates::apply(Root from, std::span<Change> changes) {
    std::ranges::sort(changes, {}, &Change::reg);
    return apply(from, height_, changes);
}

uint32_t ControlStates::apply(uint32_t tree, unsigned height, std::span<const Change> changes) {
    if (changes.empty())
        return tree;
    uint64_t entry = entries_[tree];
    if (height == 0) {
        for (const Change& change : changes) {
            const Field& field = fields_[change.reg];
            entry = (entry & ~(maskOf(field.width) << field.shift)) | change.value << field.shift;
        }
        return intern(entry);
    }
    const auto middle = std::ranges::partition_point(changes, [&](const Change& change) {
        return (fields_[change.reg].word >> (height - 1) & 1) == 0;
    });
    const uint64_t low = apply(uint32_t(entry), height - 1, {changes.begin(), middle});
    const uint64_t high = apply(uint32_t(entry >> 32), height - 1, {middle, changes.end()});
    return intern(high << 32 | low);
}

void ControlStates::difference(Root from, Root to, std::vector<Change>& into) const {
    difference(from, to, height_, 0, into);
}

void ControlStates::difference(uint32_t from, uint32_t to, unsigned height, uint32_t word,
                               std::vector<Change>& into) const {
    if (from == to)
        return;
    const uint64_t before = entries_[from];
    const uint64_t after = entries_[to];
    if (height > 0) {
        difference(uint32_t(before), uint32_t(after), height - 1, 2 * word, into);
        difference(uint32_t(before >> 32), uint32_t(after >> 32), height - 1, 2 * word + 1, into);
        return;
    }
    for (uint64_t bits = before ^ after; bits;) {
        const uint32_t reg = owners_[word * 64 + std::countr_zero(bits)];
        const Field& field = fields_[reg];
        into.push_back({reg, after >> field.shift & maskOf(field.width)});
        bits &= ~(maskOf(field.width) << field.shift);
    }
}

} // namespace sluice::engine
