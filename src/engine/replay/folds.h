#pragma once

#include "engine/state.h"

namespace sluice::engine {

/// The devices of a netlist that replay can record, in place of calling them.
///
/// That is several times as fast where their states repeat, and far slower where they do not. So it
/// is tried only in a run that has gone on for long, and recording may take only a small share of
/// that. A device that shows too many states stays unfolded.
class Folds {
public:
    Folds(const logic::Netlist& netlist, uint64_t cyclesToFold);

    static constexpr uint32_t noDevice = UINT32_MAX;
    /// The device that a register is a word of, or whose state it is.
    uint32_t deviceOf(uint32_t reg) const { return devices_.empty() ? noDevice : devices_[reg]; }
    logic::Folding& operator[](uint32_t device) const { return *foldings_[device]; }

    bool isOn() const { return isOn_; }
    /// Takes all that replay has done so far. Gives true if `fold` would now do something else.
    bool review(uint64_t cycles, uint64_t recordings);
    /// Sets the register for each device's state.
    void fold(State& state);
    void unfold(State& state) const;

private:
    const logic::Netlist& netlist_;
    std::vector<std::unique_ptr<logic::Folding>> foldings_; ///< null for those that stay unfolded
    std::vector<uint32_t> devices_;
    bool isOn_ = false;
    uint64_t nextTry_;
    uint64_t recordings_ = 0; ///< at the last review
    uint64_t spent_ = 0;      ///< recordings while it was on
};

} // namespace sluice::engine
