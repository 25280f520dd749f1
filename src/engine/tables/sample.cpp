#include "engine/tables/sample.h"

#include <utility>

#include "logic/widths.h"

namespace sluice::engine::tables {

Sample::Sample(const logic::Netlist& netlist, size_t mostBytes)
    : netlist_(netlist), mostWords_(mostBytes / sizeof(uint64_t)) {
    records_.reserve(netlist.nodes.size());
    for (const uint8_t width : widthsOf(netlist))
        records_.push_back({.width = width});
}

void Sample::restart(uint32_t length, uint32_t ignored) {
    for (Record& record : records_) {
        record.history = none;
        record.changed = false;
    }
    histories_ = Limbs();
    length_ = length;
    position_ = -int64_t{ignored};
}

void Sample::changes(Signal signal, uint64_t bits) {
    Record& record = records_[signal];
    if (std::exchange(record.assumed, false))
        ++record.broken;
    if (position_ <= 0)
        return;
    const size_t words = length_ / 64;
    if (!std::exchange(record.changed, true) && record.width <= widestTabled &&
        histories_.size() + record.width * words <= mostWords_) {
        record.history = static_cast<uint32_t>(histories_.size());
        histories_.resize(histories_.size() + record.width * words);
    }
    if (record.history != none)
        for (; bits; bits &= bits - 1)
            histories_[record.history + std::countr_zero(bits) * words + position_ / 64] |=
                uint64_t{1} << (position_ % 64);
}

std::vector<bool> Sample::assume() {
    uint64_t carry = 0;
    for (size_t i = 0; i < histories_.size(); ++i) {
        uint64_t& word = histories_[i];
        for (unsigned shift = 1; shift < 64; shift *= 2)
            word ^= word << shift;
        word ^= i % (length_ / 64) ? carry : 0;
        carry = 0 - (word >> 63);
    }
    std::vector<bool> assumed(records_.size());
    for (Signal signal = 0; signal < records_.size(); ++signal) {
        Record& record = records_[signal];
        assumed[signal] = record.assumed =
            netlist_.nodes[signal].control && !record.changed && record.broken < 2;
    }
    return assumed;
}

LimbSpan Sample::historyOf(Signal signal, unsigned bit) const {
    const Record& record = records_[signal];
    if (record.history == none || bit >= record.width)
        return {};
    return LimbSpan(histories_).subspan(record.history + bit * (length_ / 64), length_ / 64);
}

} // namespace sluice::engine::tables
