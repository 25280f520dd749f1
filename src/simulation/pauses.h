#pragma once

#include "engine/state.h"
#include "simulation/stimulus.h"
#include "units/hardware.h"

namespace sluice {

/// The equations that start and end pauses. One list has the steps at which anything changes, so a
/// cycle costs one comparison, and nothing once the last pause is over.
class PauseSchedule {
public:
    /// The room in that list for some pauses. It is the same for all that a search draws.
    static size_t roomFor(size_t pauses);

    PauseSchedule(logic::Builder& logic, size_t places, size_t room);

    logic::Bit holds(size_t place) const { return paused_[place]; }
    /// Sets up a state that is before its first cycle.
    void load(engine::State& state, std::span<const Pause> pauses, uint64_t leadIn) const;

private:
    logic::Flag running_;
    logic::Register last_;
    logic::Array steps_, masks_; ///< after each of these steps, those places are paused
    std::vector<logic::Flag> paused_;
};

/// Lets a channel's consumer see a new token only while `allows` holds.
void closeGate(units::Hardware& hardware, ChannelId channel, logic::Bit allows);

} // namespace sluice
