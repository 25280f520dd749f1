#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace sluice {

/// A hash set of indices into a vector that its user keeps. It has open addressing and eight bytes
/// to an entry, since set-up time is mostly spent here and the standard sets allocate every entry.
class InternTable {
public:
    explicit InternTable(size_t expected = 0) : entries_(std::bit_ceil(expected + 16)) {}

    /// The index whose item `matches`. If there is none, `fresh` is entered and returned.
    template <class Index, class Matches>
    Index intern(uint64_t hash, Index fresh, Matches matches) {
        const auto key = static_cast<uint32_t>(hash);
        const size_t mask = entries_.size() - 1;
        size_t at = key & mask;
        for (; entries_[at].index != empty; at = (at + 1) & mask)
            if (entries_[at].key == key && matches(Index{entries_[at].index}))
                return Index{entries_[at].index};
        entries_[at] = {key, fresh};
        if (++used_ * 3 > entries_.size() * 2)
            grow();
        return fresh;
    }

    size_t bytes() const { return entries_.size() * sizeof(Entry); }

private:
    static constexpr uint32_t empty = UINT32_MAX;
    struct Entry {
        uint32_t key = 0;
        uint32_t index = empty;
    };

    void grow() {
        std::vector<Entry> larger(2 * entries_.size());
        const size_t mask = larger.size() - 1;
        for (const Entry& entry : entries_) {
            if (entry.index == empty)
                continue;
            size_t at = entry.key & mask;
            while (larger[at].index != empty)
                at = (at + 1) & mask;
            larger[at] = entry;
        }
        entries_.swap(larger);
    }

    std::vector<Entry> entries_;
    size_t used_ = 0;
};

} // namespace sluice
