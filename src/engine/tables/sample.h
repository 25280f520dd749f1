#pragma once

#include "engine/events.h"

namespace sluice::engine::tables {

using logic::Signal;

/// Control of up to this many bits goes into tables. Wider control is computed, as data is.
constexpr unsigned widestTabled = 4;

/// What the control signals did in the cycles that were run on events.
///
/// A signal that has never changed there is *assumed* to keep its value. When most of those that
/// have changed come to rest, the circuit has moved on, and they are assumed again. But one that
/// has broken its assumption twice never is, so that what is rare and comes back ends up in tables.
class Sample final : public Events::Observer {
public:
    /// It keeps histories of at most `mostBytes`.
    Sample(const logic::Netlist& netlist, size_t mostBytes);

    /// Wants more cycles, a multiple of 64. What changes in their second half counts as active.
    void openWindow(uint32_t cycles);
    void changes(Signal signal, uint64_t bits) override;
    void endCycle() { ++length_; }
    uint32_t cyclesLeft() const { return end_ - length_; }
    bool isInSecondHalf() const { return length_ >= middle_; }

    /// Forgets the signals at rest, if the active ones are less than this share of all that have
    /// changed. Gives whether it did.
    bool forgetResting(double share);
    /// For each signal, whether it is assumed from now on.
    std::vector<bool> assume();

    /// Of the histories: a multiple of 64, when no cycles are left.
    uint32_t length() const { return length_; }
    /// The values of one bit of a signal, a cycle to a bit. Empty if it has not changed, if there
    /// was no room, or for `noSignal`.
    Limbs historyOf(Signal signal, unsigned bit) const;
    size_t bytes() const { return bytesOf(toggles_); }

private:
    struct Record {
        uint32_t toggles = none; ///< its first word
        uint8_t width = 0;
        uint8_t value = 0;  ///< its low bits
        uint8_t broken = 0; ///< assumptions
        bool assumed : 1 = false;
        bool changed : 1 = false;
        bool active : 1 = false;
    };
    static constexpr uint32_t none = UINT32_MAX;

    const logic::Netlist& netlist_;
    size_t mostWords_;
    std::vector<Record> records_;
    Limbs toggles_; ///< a bit is set where a value changes
    uint32_t length_ = 0;
    uint32_t middle_ = 0;
    uint32_t end_ = 0;
};

} // namespace sluice::engine::tables
