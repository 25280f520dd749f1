#pragma once

#include "analysis/diff/pairing.h"
#include "units/edits.h"

namespace sluice::analysis {

/// How the graph of a bad circuit differs from that of a good one, whatever they do in a run. Units
/// and channels are those of the bad one.
class Alterations {
public:
    Alterations(const Circuit& good, const Circuit& bad)
        : good_(good), bad_(bad), pairing_(good, bad) {}

    UnitId twinOf(UnitId id) const { return pairing_.inGood[id]; }
    UnitId inBad(UnitId good) const { return pairing_.inBad[good]; }
    /// That output of the twin of a channel's producer, and that input of the twin of its consumer.
    ChannelId twinByProducer(ChannelId channel) const;
    ChannelId twinByConsumer(ChannelId channel) const;

    /// It has no twin, and is more than plumbing or a change of width.
    bool isNew(UnitId id) const;
    bool hasOtherOp(UnitId id) const;
    bool hasOtherWidths(UnitId id) const;
    /// Its tokens come from a unit whose twin gives none to the twin of its consumer.
    bool isRewired(ChannelId input) const;
    bool isRewired(UnitId id) const;
    /// Whether the two differ in nothing but plumbing, as far as their graphs tell.
    bool none() const;

    /// Gives a unit the op and the operands of its twin. There are none if its types are others.
    units::Edits undoing(UnitId id) const;

private:
    /// Whether two outputs stand for each other.
    bool areTwins(Pin good, Pin bad) const {
        return bad.unit && twinOf(bad.unit) == good.unit && good.number == bad.number;
    }
    bool comesFromTwin(ChannelId good, ChannelId bad) const;

    const Circuit& good_;
    const Circuit& bad_;
    Pairing pairing_;
};

} // namespace sluice::analysis
