#include "engine/tables/sample.h"

#include <algorithm>
#include <utility>

#include "logic/widths.h"

namespace sluice::engine::tables {
namespace {

/// Of a history. When it is full, its older half goes.
constexpr uint32_t historyWords = 32;

} // namespace

Sample::Sample(const logic::Netlist& netlist, size_t mostBytes)
    : netlist_(netlist), mostWords_(mostBytes / sizeof(uint64_t) / 3) { // a growing vector's peak
    records_.reserve(netlist.nodes.size());
    for (const uint8_t width : widthsOf(netlist))
        records_.push_back({.width = width});
}

void Sample::openWindow(uint32_t cycles) {
    constexpr uint32_t half = historyWords / 2;
    if (length_ + cycles > 64 * historyWords) {
        for (auto words = toggles_.begin(); words != toggles_.end(); words += historyWords)
            std::fill(std::copy_n(words + half, half, words), words + historyWords, 0);
        length_ -= 64 * half;
    }
    middle_ = length_ + cycles / 2;
    end_ = length_ + cycles;
    for (Record& record : records_)
        record.active = false;
}

void Sample::changes(Signal signal, uint64_t bits) {
    Record& record = records_[signal];
    record.value ^= static_cast<uint8_t>(bits);
    if (length_ == 0)
        return; // these are the first values
    record.broken += record.assumed ? 1 : 0;
    record.assumed = false;
    record.changed = true;
    record.active = length_ > middle_;
    if (record.toggles == none) {
        const size_t end = toggles_.size() + record.width * historyWords;
        if (record.width > widestTabled || end > mostWords_)
            return;
        record.toggles = static_cast<uint32_t>(toggles_.size());
        toggles_.resize(end);
    }
    for (; bits; bits &= bits - 1)
        toggles_[record.toggles + std::countr_zero(bits) * historyWords + length_ / 64] ^=
            uint64_t{1} << (length_ % 64);
}

bool Sample::forgetResting(double share) {
    const auto rests = [](const Record& r) { return r.changed && !r.active && r.broken < 2; };
    const auto all = std::ranges::count_if(records_, [](const Record& r) { return r.changed; });
    if (static_cast<double>(all - std::ranges::count_if(records_, rests)) >=
        share * static_cast<double>(all))
        return false;
    Limbs kept;
    for (Record& record : records_) {
        record.changed = record.changed && !rests(record);
        if (const uint32_t old = std::exchange(record.toggles, none);
            record.changed && old != none) {
            record.toggles = static_cast<uint32_t>(kept.size());
            kept.insert(kept.end(), toggles_.begin() + old,
                        toggles_.begin() + old + record.width * historyWords);
        }
    }
    toggles_ = std::move(kept);
    return true;
}

std::vector<bool> Sample::assume() {
    std::vector<bool> assumed(records_.size());
    for (Signal signal = 0; signal < records_.size(); ++signal)
        assumed[signal] = records_[signal].assumed =
            netlist_.nodes[signal].control && !records_[signal].changed;
    return assumed;
}

Limbs Sample::historyOf(Signal signal, unsigned bit) const {
    if (signal == logic::noSignal || records_[signal].toggles == none ||
        bit >= records_[signal].width)
        return {};
    const auto toggles = toggles_.begin() + records_[signal].toggles + bit * historyWords;
    Limbs history(toggles, toggles + length_ / 64);
    uint64_t last = 0;
    for (uint64_t& word : history) {
        for (unsigned shift = 1; shift < 64; shift *= 2)
            word ^= word << shift;
        word ^= 0 - last;
        last = word >> 63;
    }
    for (uint64_t& word : history) // only its last value is known
        word ^= 0 - (last ^ (records_[signal].value >> bit & 1));
    return history;
}

} // namespace sluice::engine::tables
