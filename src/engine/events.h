#pragma once

#include "engine/compute.h"
#include "engine/fanout.h"
#include "engine/index_set.h"

namespace sluice::engine {

/// The event-driven scheduler, and the plain twin of the faster tiers.
///
/// A cycle has two halves. *Settle* computes, in dependency order, the nodes that have a changed
/// operand, and keeps the set of enabled effects up to date. *Commit* carries those effects out,
/// and puts the readers of what they changed on the agenda for the next cycle.
class Events {
public:
    /// Is told of each control signal that differs from the last cycle that was run here.
    class Observer {
    public:
        virtual ~Observer() = default;
        virtual void changes(logic::Signal signal, uint64_t value) = 0;
    };

    Events(const logic::Netlist& netlist, State& state, Listener& listener,
           Observer* observer = nullptr, Witness* witness = nullptr);

    /// Runs up to `until`. Gives true if the netlist paused it.
    bool run(uint64_t until);
    /// Call this when something else has changed the state.
    void reload();

private:
    void settle();
    bool commit();
    void step(const logic::DeviceSpec& spec);

    const logic::Netlist& netlist_;
    State& state_;
    Listener& listener_;
    Observer* observer_;
    Witness* witness_;
    Fanout fanout_;
    NodeValues values_;
    IndexSet agenda_;
    IndexSet enabled_;
};

} // namespace sluice::engine
