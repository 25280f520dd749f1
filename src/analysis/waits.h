#pragma once

#include "simulation/run.h"

namespace sluice::analysis {

/// A channel whose consumer waits for a token, or whose producer waits for room.
struct Need {
    ChannelId channel;
    bool room = false;

    /// The end that waits, and the one that is asked.
    Pin waiter(const Circuit& circuit) const { return Need{channel, !room}.asked(circuit); }
    Pin asked(const Circuit& circuit) const {
        return room ? circuit.channels[channel].to : circuit.channels[channel].from;
    }
};

/// Why a unit does not meet a need.
struct Blockage {
    std::vector<Need> needs; ///< its own; with none, nothing would ever make it do so
    std::string state;       ///< in its own terms, such as "is full"
};

/// Asks the units of a run with the probe `data` what they are waiting for.
class StuckUnits {
public:
    /// With a hang, only what will never come counts as missing.
    explicit StuckUnits(Run& run, const Hang* hang = nullptr)
        : run_(run), circuit_(run.circuit()), hang_(hang) {}

    /// What the testbench is left waiting for.
    std::vector<Need> unmetAtPorts() const;
    Blockage blockageOf(Need need) const;

private:
    const units::Link& link(ChannelId channel) const {
        return run_.model().hardware().link(channel);
    }
    bool isValid(ChannelId channel) const { return run_.value(link(channel).valid); }
    bool isReady(ChannelId channel) const { return run_.value(link(channel).ready); }
    bool lacksToken(ChannelId channel) const {
        return !isValid(channel) && (!hang_ || hang_->dead[channel]);
    }
    bool lacksRoom(ChannelId channel) const {
        return !isReady(channel) && (!hang_ || hang_->dead[channel]);
    }
    bool holdsLastToken(ChannelId channel) const;

    Blockage blockageOfJoinedResults() const;
    units::Answer ownAnswer(Need need) const;
    std::string stateOf(const Unit& unit, Need need) const;

    Run& run_;
    const Circuit& circuit_;
    const Hang* hang_;
};

} // namespace sluice::analysis
