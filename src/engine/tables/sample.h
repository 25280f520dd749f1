#pragma once

#include "engine/events.h"

namespace sluice::engine::tables {

using logic::Signal;

/// Control of up to this many bits goes into tables. Wider control is computed, as data is.
constexpr unsigned widestTabled = 4;

/// What the control signals did in some cycles on events, which need not follow each other.
///
/// A signal that never changes there is *assumed* to keep its value. One that has broken such an
/// assumption twice is never trusted again. So what is rare but comes back ends up in the tables,
/// and a part of the circuit that has done its work drops out of them.
class Sample final : public Events::Observer {
public:
    /// It keeps histories of at most `mostBytes`.
    Sample(const logic::Netlist& netlist, size_t mostBytes);

    /// Forgets all cycles, and wants `length` more, after `ignored` that only count as broken
    /// assumptions. `length` is a multiple of 64.
    void restart(uint32_t length, uint32_t ignored);
    void changes(Signal signal, uint64_t bits) override;
    void endCycle() { ++position_; }

    uint32_t length() const { return length_; }
    int64_t cyclesLeft() const { return length_ - position_; }

    /// For each signal, whether it is assumed from now on. Call this when no cycles are left.
    std::vector<bool> assume();
    /// One bit for each cycle, set where a bit of a signal differs from its first value. Empty if
    /// it has not changed, or if there was no room.
    LimbSpan historyOf(Signal signal, unsigned bit) const;
    size_t bytes() const { return bytesOf(histories_); }

private:
    struct Record {
        uint32_t history = none; ///< its first word
        uint8_t width = 0;
        uint8_t broken = 0; ///< assumptions
        bool assumed = false;
        bool changed = false;
    };
    static constexpr uint32_t none = UINT32_MAX;

    const logic::Netlist& netlist_;
    size_t mostWords_;
    std::vector<Record> records_;
    Limbs histories_; ///< until `assume`, a bit is set where the value changes
    uint32_t length_ = 0;
    int64_t position_ = 0;
};

} // namespace sluice::engine::tables
