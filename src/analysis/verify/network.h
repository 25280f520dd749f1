#pragma once

#include "simulation/run.h"

namespace sluice::verify {

/// Something that may let timing change the outcome.
struct Obstacle {
    UnitId unit;
    std::string why; ///< it follows the unit's name
};

/// A circuit as the passages that its units have declared.
class Network {
public:
    using Kind = units::Passage::Kind;

    struct Way : units::Passage {
        UnitId unit;
        std::vector<ChannelId> ins = {}, outs = {};

        bool chooses() const { return kind == Kind::Merge && ins.size() > 1; }
        bool holds() const { return room > 0; }
    };

    /// The model must have lineages, and outlive this.
    explicit Network(const Model& model);

    const Unit& unitOf(const Way& way) const { return circuit.units[way.unit]; }
    /// Null at a port of the circuit, and at a unit that is not patient.
    const Way* producer(ChannelId channel) const { return producers_[channel]; }
    const Way* consumer(ChannelId channel) const { return consumers_[channel]; }
    const Way* wayOf(const units::AccessPort& port) const {
        return consumer(circuit.units[port.pin.unit].inputs[port.pin.number]);
    }
    bool mayFault(UnitId unit) const { return mayFault_[unit]; }

    /// What stands in the way whatever the inputs are. With `anyBuffers`, any channel may get room
    /// and delay.
    std::vector<Obstacle> obstacles(bool anyBuffers) const;

    /// Says where more tokens could still have an effect, if the channels of a run that has ended
    /// had no limit to their room.
    std::optional<Obstacle> findUnspent(Run& run) const;

    const Circuit& circuit;
    const units::Insight& insight;
    std::vector<Way> ways;

private:
    bool isSteady(const Way* way) const;
    const Way* meetingInStep(const Way& way) const;

    IdVector<ChannelId, const Way*> producers_, consumers_;
    IdVector<UnitId, bool> mayFault_;
};

} // namespace sluice::verify
