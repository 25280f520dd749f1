#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sluice/random.h"

namespace sluice::token_order {

/// Small numbers with a hash of them all. While a journal is open, it notes which are looked at,
/// and changes can be undone.
class Cells {
public:
    struct Setting {
        uint32_t cell;
        uint64_t value;

        bool operator==(const Setting&) const = default;
    };

    explicit Cells(size_t count) : values_(count), seenIn_(count) {
        for (Random random(1); keys_.size() < count;)
            keys_.push_back(random.next() | 1);
    }

    /// The sum of `hashOf` each cell.
    uint64_t hash() const { return hash_; }
    uint64_t hashOf(Setting setting) const { return keys_[setting.cell] * setting.value; }

    [[gnu::always_inline]] uint64_t get(uint32_t cell) {
        if (seen_) [[unlikely]]
            noteLook(cell);
        return values_[cell];
    }
    [[gnu::always_inline]] void set(uint32_t cell, uint64_t value) {
        if (seen_) [[unlikely]]
            noteChange(cell);
        hash_ += hashOf({cell, value - std::exchange(values_[cell], value)});
    }
    void clear() {
        std::ranges::fill(values_, 0);
        hash_ = 0;
        undo_.clear();
        seen_ = nullptr;
    }

    /// Says which cells the journals that follow need not note again.
    void expect(const std::vector<Setting>& seen) {
        ++serial_;
        for (const Setting setting : seen)
            seenIn_[setting.cell] = serial_;
    }
    /// From now on, each other cell is added to `seen` when it is first looked at.
    void openJournal(std::vector<Setting>& seen) { seen_ = &seen; }
    size_t mark() const { return undo_.size(); }
    /// The cells that differ from what they were at a mark, in their order.
    std::vector<Setting> changedSince(size_t mark) const {
        std::vector<Setting> changed(undo_.begin() + static_cast<ptrdiff_t>(mark), undo_.end());
        std::ranges::stable_sort(changed, {}, &Setting::cell);
        changed.erase(std::ranges::unique(changed, {}, &Setting::cell).begin(), changed.end());
        std::erase_if(changed, [&](Setting old) { return old.value == values_[old.cell]; });
        for (Setting& setting : changed)
            setting.value = values_[setting.cell];
        return changed;
    }
    void undoTo(size_t mark) {
        std::vector<Setting>* const seen = std::exchange(seen_, nullptr);
        for (; undo_.size() > mark; undo_.pop_back())
            set(undo_.back().cell, undo_.back().value);
        seen_ = seen;
    }
    /// Undoes all that it has.
    void closeJournal() {
        undoTo(0);
        seen_ = nullptr;
    }

private:
    [[gnu::noinline]] void noteLook(uint32_t cell) {
        if (std::exchange(seenIn_[cell], serial_) != serial_)
            seen_->push_back({cell, values_[cell]});
    }
    [[gnu::noinline]] void noteChange(uint32_t cell) {
        noteLook(cell);
        undo_.push_back({cell, values_[cell]});
    }

    std::vector<uint64_t> values_;
    std::vector<uint64_t> keys_;
    uint64_t hash_ = 0;
    std::vector<Setting>* seen_ = nullptr;
    std::vector<uint32_t> seenIn_;
    uint32_t serial_ = 0;
    std::vector<Setting> undo_;
};

} // namespace sluice::token_order
