#pragma once

#include "engine/tables/plan.h"
#include "support/interner.h"

namespace sluice::engine::tables {

/// The rows and entries of a plan's tables. Each is worked out from the gates when it is first
/// needed, and equal ones are shared.
class Entries {
public:
    Entries(const Tasks& tasks, const Plan& plan);

    /// Sets a pointer of a row, and gives it. Leaves it null if the table refuses that cycle.
    const void* fill(uint32_t number, const void** row, uint32_t column);
    /// An entry of a cluster's last table that leaves its registers as the slots have them.
    const void* entryInto(uint32_t cluster, LimbSpan slots);
    /// Sets the slots of a cluster's registers to what an entry of its last table leaves.
    void store(uint32_t cluster, const void* entry, std::span<uint64_t> slots) const;

    void settleTallies(std::vector<Tally>& into);
    /// The pointers that a table has had set.
    uint64_t fillsOf(uint32_t table) const { return contents_[table].fills; }
    size_t bytes() const { return bytes_ + bytesOf(counters_, tallies_); }

private:
    /// Objects that are found by their bytes. Each has room in front of those, which starts as 0.
    struct Pool {
        InternTable numbers;
        std::vector<uint8_t*> objects;
    };
    struct Contents {
        Pool rows;
        Pool entries;
        uint64_t fills = 0;
    };
    struct Counter {
        Tally* runs;
        uint32_t firstTally, tallies;
    };

    /// Gives where `key_` lies in its object, and whether that is new.
    std::pair<uint8_t*, bool> intern(Pool& pool, size_t room, std::span<uint8_t>& free);
    void evaluate(std::span<const Signal> gates);
    void writeFields(const TablePlan& table, bool ofNextCycle);
    const void* finishEntry(uint32_t number);

    const Tasks& tasks_;
    const Plan& plan_;
    std::vector<Contents> contents_;
    std::vector<std::vector<uint8_t>> chunks_;
    std::span<uint8_t> freeForRows_;
    std::span<uint8_t> freeForEntries_;
    std::vector<Counter> counters_;
    std::vector<uint32_t> tallies_;
    size_t bytes_ = 0;

    Limbs values_; ///< of each signal, for the entry that is being made
    std::vector<uint8_t> key_;
    std::vector<uint8_t> entry_;
};

} // namespace sluice::engine::tables
