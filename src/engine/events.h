#pragma once

#include "engine/fanout.h"
#include "engine/index_set.h"
#include "engine/state.h"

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
           Observer* observer = nullptr);

    /// Runs up to `until`. Gives true if the netlist paused it.
    bool run(uint64_t until);
    /// Call this when something else has changed the state.
    void reload();
    /// A signal in the cycle that is about to be run.
    uint64_t value(logic::Signal signal);

private:
    void settle();
    bool commit();
    void step(const logic::DeviceSpec& spec);
    uint64_t compute(const logic::Node& node);
    LimbSpan gather(std::span<const logic::Signal> signals);

    const logic::Netlist& netlist_;
    State& state_;
    Listener& listener_;
    Observer* observer_;
    Fanout fanout_;
    std::vector<uint64_t> values_;
    IndexSet agenda_;
    IndexSet enabled_;
    Limbs gathered_;
};

} // namespace sluice::engine
