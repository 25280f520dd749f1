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
    : mostWords_(mostBytes / sizeof(uint64_t) / 3) { // a vector that grows is there three times
    records_.reserve(netlist.nodes.size());
    for (const uint8_t width : widthsOf(netlist)) {
        const bool isSampled = netlist.nodes[records_.size()].control && width <= widestTabled;
        records_.push_back({.width = isSampled ? width : uint8_t{0}});
    }
}

void Sample::openWindow(uint32_t cycles) {
    constexpr uint32_t half = historyWords / 2;
    if (length_ + cycles > 64 * historyWords) {
        for (auto words = histories_.begin(); words != histories_.end(); words += historyWords)
            std::copy_n(words + half, half, words);
        length_ -= 64 * half;
    }
    middle_ = length_ + cycles / 2;
    end_ = length_ + cycles;
    continueHistories();
    for (Record& record : records_)
        record.active = false;
}

void Sample::recordChanges(Signal signal, unsigned bit, uint64_t changes, unsigned cycles) {
    Record& record = records_[signal];
    const uint8_t before = std::exchange(record.value, record.value ^ (changes & 1) << bit);
    if (length_ == 0)
        return; // this is its first value
    record.broken += record.assumed ? 1 : 0;
    record.assumed = false;
    record.changed = true;
    record.active = length_ >= middle_;
    if (record.history == none) {
        if (histories_.size() + record.width * historyWords > mostWords_)
            return;
        record.history = static_cast<uint32_t>(histories_.size());
        for (unsigned i = 0; i < record.width; ++i)
            histories_.insert(histories_.end(), historyWords, 0 - uint64_t{before >> i & 1U});
    }
    const unsigned later = cyclesAtOnce() - cycles;
    histories_[record.history + bit * historyWords + length_ / 64] ^=
        changes << later | (((changes & 1) << later) - (changes & 1));
}

void Sample::advance(unsigned cycles) {
    length_ += cycles;
    if (cycles > 0 && length_ % 64 == 0 && length_ < end_)
        continueHistories();
}

void Sample::continueHistories() {
    for (size_t word = length_ / 64; word < histories_.size(); word += historyWords)
        histories_[word] = 0 - (histories_[word - 1] & 1);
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
        if (const uint32_t old = std::exchange(record.history, none);
            record.changed && old != none) {
            record.history = static_cast<uint32_t>(kept.size());
            kept.insert(kept.end(), histories_.begin() + old,
                        histories_.begin() + old + record.width * historyWords);
        }
    }
    histories_ = std::move(kept);
    return true;
}

std::vector<bool> Sample::assume() {
    std::vector<bool> assumed;
    assumed.reserve(records_.size());
    for (Record& record : records_)
        assumed.push_back(record.assumed = record.width > 0 && !record.changed);
    return assumed;
}

LimbSpan Sample::historyOf(Signal signal, unsigned bit) const {
    if (signal == logic::noSignal || records_[signal].history == none || bit >= widthOf(signal))
        return {};
    return LimbSpan(histories_)
        .subspan(records_[signal].history + bit * historyWords, length_ / 64);
}

} // namespace sluice::engine::tables
