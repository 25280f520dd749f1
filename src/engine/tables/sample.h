#pragma once

#include "engine/state.h"

namespace sluice::engine::tables {

using logic::Signal;

/// Control of up to this many bits goes into tables. Wider control is computed, as data is.
constexpr unsigned widestTabled = 4;

/// What narrow control did in the cycles that were not run on tables.
///
/// A signal that has never changed there is *assumed* to keep its value. When most of those that
/// have changed come to rest, the circuit has moved on, and they are assumed again. But one that
/// has broken its assumption twice never is, so that what is rare and comes back ends up in tables.
class Sample {
public:
    /// It keeps histories of at most `mostBytes`.
    Sample(const logic::Netlist& netlist, size_t mostBytes);

    /// 0 if the signal is not sampled.
    unsigned widthOf(Signal signal) const { return records_[signal].width; }

    /// Wants more cycles: a multiple of 64, up to 1,024. What changes in their second half counts
    /// as active.
    void openWindow(uint32_t cycles);
    uint32_t cyclesLeft() const { return end_ - length_; }
    bool isInSecondHalf() const { return length_ >= middle_; }
    /// The most that can be recorded at once.
    unsigned cyclesAtOnce() const { return 64 - length_ % 64; }
    /// One bit of a signal in the next `cycles` cycles, the first highest. What is not recorded
    /// keeps its value.
    void record(Signal signal, unsigned bit, uint64_t values, unsigned cycles) {
        const uint64_t changes = (values ^ (0 - (valueOf(signal) >> bit & 1))) & maskOf(cycles);
        if (changes != 0)
            recordChanges(signal, bit, changes, cycles);
    }
    void advance(unsigned cycles);

    /// Forgets the signals at rest, if the active ones are less than this share of all that have
    /// changed. Gives whether it did.
    bool forgetResting(double share);
    /// For each signal, whether it is assumed from now on.
    std::vector<bool> assume();
    /// In the last cycle.
    uint64_t valueOf(Signal signal) const { return records_[signal].value; }

    /// Of the histories: a multiple of 64, when no cycles are left.
    uint32_t length() const { return length_; }
    /// One bit of a signal, with the first cycle of each word highest. Empty if it has not changed,
    /// if there was no room, or for `noSignal`.
    LimbSpan historyOf(Signal signal, unsigned bit) const;
    size_t bytes() const { return bytesOf(histories_); }

private:
    struct Record {
        uint32_t history = none; ///< its first word
        uint8_t width = 0;
        uint8_t value = 0;
        uint8_t broken = 0; ///< assumptions
        bool assumed : 1 = false;
        bool changed : 1 = false;
        bool active : 1 = false;
    };
    static constexpr uint32_t none = UINT32_MAX;

    void recordChanges(Signal signal, unsigned bit, uint64_t changes, unsigned cycles);
    void continueHistories();

    size_t mostWords_;
    std::vector<Record> records_;
    Limbs histories_; ///< the word of the next cycle goes on with the last value
    uint32_t length_ = 0;
    uint32_t middle_ = 0;
    uint32_t end_ = 0;
};

} // namespace sluice::engine::tables
